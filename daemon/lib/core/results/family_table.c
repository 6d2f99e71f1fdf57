/* family_table.c - the rows of a family's table, in their order: see families.h. */
#include "core/results/families.h"

#include "campaign/units.h"
#include "core/results/work.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

static const char *short_name(const struct metric_traits *member)
{
    return member->name + strlen(member->family) + 1;
}

/* What "512", "0.5" or "4KiB" stands for, well enough to sort by; NAN for any other name. */
static double number_of(const char *name)
{
    static const char prefixes[] = "KMGT";
    size_t length = strspn(name, "0123456789.eE+-");
    AUTO_FREE char *digits = xstrndup(name, length);
    double number = 0;
    if (!parse_real(digits, &number))
        return NAN;
    const char *rest = name + length + strspn(name + length, " ");
    const char *prefix = *rest ? strchr(prefixes, *rest == 'k' ? 'K' : *rest) : NULL;
    if (prefix) {
        number *= pow(1024, (double)(prefix - prefixes + 1));
        rest += 1 + (rest[1] == 'i');
    }
    return !*rest || string_equals(rest, "B") ? number : NAN;
}

struct family_result family_describe(const struct metric_traits *family,
                                     struct metric_traits_list members)
{
    bool is_curve = members.count > 0;
    FOR_EACH (member, members)
        is_curve = is_curve && !isnan(number_of(short_name(member)));
    return (struct family_result){.name = family->name,
                                  .unit = family->unit,
                                  .better = family->better,
                                  .is_speed = metric_is_speed(family),
                                  .is_curve = is_curve,
                                  .members = (int)members.count};
}

static size_t column_of(const struct table_layout *layout, const struct peer *peer)
{
    size_t at = 0;
    while (at < layout->columns.count && layout->columns.items[at] != peer)
        at++;
    return at;
}

/* `readings` are by column, and `reference` is one of those if the layout has one. */
static struct member_cell cell_of(const struct table_order *order,
                                  const struct table_layout *layout, const struct reading *readings,
                                  size_t column, size_t reference)
{
    const struct metric_traits *metric = readings[column].metric;
    struct member_cell cell = {(int)readings[column].side.runs.n, BLANK(estimate), BLANK(estimate)};
    if (cell.n)
        cell.median = readings[column].side.median;
    if (!cell.n || !layout->reference || column == reference || !readings[reference].side.runs.n)
        return cell;
    size_t above = metric->better == BETTER_HIGHER ? column : reference;
    size_t below = metric->better == BETTER_HIGHER ? reference : column;
    struct estimate ratio = allocations_ratio(&readings[above].side, &readings[below].side);
    order->widener.widen(order->widener.context, metric->name,
                         layout->columns.items[above]->position,
                         layout->columns.items[below]->position, &ratio);
    cell.speedup = estimate_finite(ratio);
    return cell;
}

/* What the primary's speed-up allows for if the two were not interleaved, as a fraction; or 0. */
static double offset_between(const struct table_order *order, const struct table_layout *layout)
{
    struct estimate ratio = {1, 1, 1};
    order->widener.widen(order->widener.context, order->settings->primary,
                         layout->largest->position, layout->reference->position, &ratio);
    return fmax(fmax(ratio.high, 1 / ratio.low) - 1, 0);
}

/* One reading for each column. */
static struct reading *load_columns(const struct table_order *order,
                                    const struct table_layout *layout,
                                    const struct metric_traits *metric)
{
    struct reading *readings = xcalloc(layout->columns.count, sizeof *readings);
    for (size_t i = 0; i < layout->columns.count; i++)
        readings[i] = order->source.load(order->source.context, layout->columns.items[i], metric);
    return readings;
}

static void free_columns(const struct table_order *order, const struct table_layout *layout,
                         struct reading *readings)
{
    for (size_t i = 0; i < layout->columns.count; i++)
        order->source.clear(&readings[i]);
    free(readings);
}

static bool has_losses(const struct table_order *order, const struct table_layout *layout)
{
    const struct family_result *family = order->family;
    return !family->is_curve && metric_is_timer(family->unit, family->better) &&
           layout->reference && layout->largest &&
           layout->largest->scale > layout->reference->scale;
}

/* Says what the largest scale should take. False if that is not known. */
static bool set_ideal(struct losses *losses, struct family_table *table,
                      const struct table_order *order, const struct table_layout *layout)
{
    struct peer largest = *layout->largest;
    struct peer reference = *layout->reference;
    largest.side = &losses->largest.primary->side;
    reference.side = &losses->reference.primary->side;
    struct work_growth work =
        work_growth(order->settings, order->source, &largest, &reference, order->family->name);
    losses->ideal = work.factor * reference.scale / largest.scale;
    losses->offset = hypot(offset_between(order, layout), work.error);
    table->work = work.is_as_said ? NAN : work.factor;
    return !isnan(work.factor);
}

static void add_rows(struct arena *arena, struct family_table *table,
                     const struct table_order *order, const struct table_layout *layout)
{
    size_t reference = column_of(layout, layout->reference);
    size_t largest = column_of(layout, layout->largest);
    struct reading *primary = load_columns(order, layout, primary_metric(order->settings));
    for (size_t i = 0; i < table->columns.count; i++)
        table->columns.items[i].n = (int)primary[i].side.runs.n;
    struct losses losses = {.reference.primary = &primary[reference],
                            .largest.primary = &primary[largest]};
    bool shares = has_losses(order, layout) && set_ideal(&losses, table, order, layout);
    FOR_EACH (member, order->members) {
        struct reading *readings = load_columns(order, layout, member);
        struct member_row row = {short_name(member), .lost = BLANK(estimate),
                                 .share = BLANK(estimate)};
        bool was_given = false;
        for (size_t i = 0; i < table->columns.count; i++) {
            *APPEND(arena, &row.cells) = cell_of(order, layout, readings, i, reference);
            was_given = was_given || readings[i].side.runs.n;
        }
        if (was_given)
            *APPEND(arena, &table->rows) = row;
        if (was_given && shares)
            losses_add(&losses, &readings[reference], &readings[largest]);
        free_columns(order, layout, readings);
    }
    if (shares)
        losses_share_out(&losses, table, order->family);
    arena_free(&losses.arena);
    free_columns(order, layout, primary);
}

/* The positions of the rows by rising key, and on a tie as they stand. The caller frees them. */
static size_t *positions_by(struct member_row_list rows, double (*key)(const struct member_row *))
{
    AUTO_FREE double *keys = xcalloc(rows.count, sizeof *keys);
    for (size_t i = 0; i < rows.count; i++)
        keys[i] = key(&rows.items[i]);
    return order_positions(keys, rows.count);
}

static double its_number(const struct member_row *row)
{
    return number_of(row->name);
}

static double worst_first(const struct member_row *row)
{
    return isnan(row->lost.value) ? INFINITY : -row->lost.value;
}

static double largest_first(const struct member_row *row)
{
    double largest = 0;
    FOR_EACH (cell, row->cells)
        largest = fmax(largest, fabs(cell->median.value));
    return -largest;
}

static void sort_rows(struct member_row_list rows, double (*key)(const struct member_row *))
{
    AUTO_FREE size_t *positions = positions_by(rows, key);
    AUTO_FREE struct member_row *before = xcalloc(rows.count, sizeof *before);
    for (size_t i = 0; i < rows.count; i++)
        before[i] = rows.items[i];
    for (size_t i = 0; i < rows.count; i++)
        rows.items[i] = before[positions[i]];
}

/* A curve keeps points from end to end, timers keep those that lose most, and others the largest.
 */
static void cut_rows(struct family_table *table, bool is_curve, size_t most)
{
    struct member_row_list *rows = &table->rows;
    AUTO_FREE size_t *positions = positions_by(*rows, table->lost_by ? worst_first : largest_first);
    AUTO_FREE bool *stays = xcalloc(rows->count, sizeof *stays);
    for (size_t i = 0; i < most; i++)
        stays[is_curve && most > 1 ? i * (rows->count - 1) / (most - 1) : positions[i]] = true;
    for (size_t i = 0, kept = 0; i < rows->count; i++)
        if (stays[i])
            rows->items[kept++] = rows->items[i];
    table->more_rows = (int)(rows->count - most);
    rows->count = most;
}

struct family_table family_tabulate(struct arena *arena, const struct table_order *order,
                                    const struct table_layout *layout)
{
    struct family_table table = layout_table(arena, layout);
    add_rows(arena, &table, order, layout);
    if (order->family->is_curve || table.lost_by)
        sort_rows(table.rows, table.lost_by ? worst_first : its_number);
    if (table.rows.count > order->most_rows)
        cut_rows(&table, order->family->is_curve, order->most_rows);
    return table;
}
