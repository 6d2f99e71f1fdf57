/* family_finding.c - what a family's tables say, in words: see families.h. */
#include "core/results/families.h"

#include "model/notation.h"

#include <math.h>

/* The timer that lost most in a table; and the next, if the runs cannot tell the two apart. */
struct culprit {
    const struct family_result *family;
    const struct family_table *table;
    const struct member_row *worst, *rival;
};

static bool is_primary(const struct results *results, const struct family_result *family,
                       const struct member_row *row)
{
    AUTO_FREE char *name = xformat("%s.%s", family->name, row->name);
    return string_equals(name, results->heading.primary);
}

/* That the whole lost the whole explains nothing, so a total is passed over. There is none
 * if more of the loss is in no timer. */
static struct culprit culprit_in(const struct results *results, const struct family_result *family,
                                 const struct family_table *table)
{
    struct culprit culprit = {.family = family, .table = table};
    FOR_EACH (row, table->rows) {
        if (row->is_total || row->is_outside ||
            (table->lost_by == LOSS_OF_PRIMARY && is_primary(results, family, row)))
            continue;
        if (!(row->share.value > 0) || row->lost.low <= 0)
            break;
        if (culprit.worst) {
            struct estimate most = culprit.worst->lost;
            bool is_close = row->lost.high >= most.low ||
                            row->lost.value >= (1 - COMPARE_THRESHOLD) * most.value;
            culprit.rival = is_close ? row : NULL;
            break;
        }
        if (share_is_excessive(row->share) || row->share.value < table->uncovered.value)
            break;
        culprit.worst = row;
    }
    return culprit;
}

static void tell_whole(struct text *text, struct culprit culprit)
{
    if (culprit.table->lost_by == LOSS_OF_PRIMARY)
        text_append(text, " of the time lost against ideal scaling");
    else
        text_printf(text, " of what the members of %s lost against ideal scaling",
                    culprit.family->name);
}

static void tell_loss(struct text *text, struct culprit culprit)
{
    const char *family = culprit.family->name;
    double uncovered = culprit.table->uncovered.value;
    if (!culprit.worst) {
        text_printf(text, "%s of the time lost against ideal scaling is in no part of %s",
                    rough_percent(uncovered).text, family);
        return;
    }
    text_printf(text, "%s.%s", family, culprit.worst->name);
    if (culprit.rival)
        text_printf(text, " and %s.%s", family, culprit.rival->name);
    text_printf(text, " lost most, %s", rough_percent(culprit.worst->share.value).text);
    if (culprit.rival)
        text_printf(text, " and %s", rough_percent(culprit.rival->share.value).text);
    tell_whole(text, culprit);
    if (!isnan(uncovered))
        text_printf(text, ", and %s is in no part of %s", rough_percent(uncovered).text, family);
}

static double seconds_lost(const struct family_result *family, const struct member_row *row)
{
    return row->lost.value * metric_seconds(family->unit, family->better);
}

/* A family may time a small part of the program, so a share of its own loss is no cause while
 * another family's member lost more, however unsure that is. */
static bool is_outweighed(const struct results *results, struct culprit culprit)
{
    if (culprit.table->lost_by == LOSS_OF_PRIMARY)
        return false;
    FOR_EACH (family, results->families)
        FOR_EACH (table, family->tables) {
            if (family == culprit.family || !string_equals(table->largest, culprit.table->largest))
                continue;
            FOR_EACH (row, table->rows)
                if (!row->is_total && !row->is_outside && !is_primary(results, family, row) &&
                    seconds_lost(family, row) > seconds_lost(culprit.family, culprit.worst))
                    return true;
        }
    return false;
}

/* A share of the primary's own loss says more than one of a family's. */
static bool explains_more(struct culprit one, struct culprit other)
{
    if (!other.worst || one.table->lost_by != other.table->lost_by)
        return !other.worst || one.table->lost_by == LOSS_OF_PRIMARY;
    return seconds_lost(one.family, one.worst) > seconds_lost(other.family, other.worst);
}

void tell_culprit(struct text *text, const struct results *results, const char *configuration)
{
    struct culprit best = {0};
    struct culprit fullest = {0}; /* the family that leaves least of the loss uncovered */
    FOR_EACH (family, results->families)
        FOR_EACH (table, family->tables) {
            if (!string_equals(table->largest, configuration) || isnan(table->lost.value))
                continue;
            struct culprit culprit = culprit_in(results, family, table);
            if (culprit.worst && culprit.worst->share.value >= LEAST_EXPLANATION &&
                explains_more(culprit, best))
                best = culprit;
            if (!fullest.table ||
                fmax(table->uncovered.value, 0) < fmax(fullest.table->uncovered.value, 0))
                fullest = (struct culprit){.family = family, .table = table};
        }
    if (best.worst && is_outweighed(results, best))
        return;
    if (!best.worst && (!fullest.table || isnan(fullest.table->uncovered.value)))
        return;
    text_printf(text, "; at %s, ", configuration);
    tell_loss(text, best.worst ? best : fullest);
}

/* One cell of a table. */
struct spot {
    double value;
    const char *member, *configuration;
};

static void tell_spot(struct text *text, const struct family_result *family, struct spot spot)
{
    AUTO_FREE char *quantity = rough_quantity(spot.value, family->unit);
    text_printf(text, "%s (%s.%s", quantity, family->name, spot.member);
    if (!string_equals(spot.configuration, "default"))
        text_printf(text, " at %s", spot.configuration);
    text_append(text, ")");
}

static void tell_extremes(struct text *text, const struct family_result *family)
{
    struct spot least = {.value = INFINITY};
    struct spot most = {.value = -INFINITY};
    FOR_EACH (table, family->tables)
        FOR_EACH (row, table->rows)
            for (size_t i = 0; i < row->cells.count; i++) {
                struct spot spot = {row->cells.items[i].median.value, row->name,
                                    table->columns.items[i].name};
                least = spot.value < least.value ? spot : least;
                most = spot.value > most.value ? spot : most;
            }
    text_printf(text, "The medians of %s go from ", family->name);
    tell_spot(text, family, least);
    text_append(text, " to ");
    tell_spot(text, family, most);
}

void tell_family(struct text *text, const struct results *results,
                 const struct family_result *family)
{
    struct culprit worst = {0};
    size_t series = 0;
    FOR_EACH (table, family->tables) {
        struct culprit culprit = culprit_in(results, family, table);
        series += table->lost_by != LOSS_UNKNOWN;
        if ((culprit.worst || !isnan(table->uncovered.value)) &&
            (!worst.table || table->lost.value > worst.table->lost.value))
            worst = culprit;
    }
    if (!worst.table) {
        tell_extremes(text, family);
        return;
    }
    if (series > 1)
        text_printf(text, "Of %zu series, the largest loss is from %s to %s, where ", series,
                    worst.table->reference, worst.table->largest);
    else
        text_printf(text, "From %s to %s, ", worst.table->reference, worst.table->largest);
    tell_loss(text, worst);
}
