/* family_losses.c - what each timer loses against ideal scaling, and its share: see families.h. */
#include "core/results/families.h"

#include "core/syntax/unit.h"
#include "stats/loss.h"

#include <math.h>

/* A timer this much longer than the primary is no part of it: that may be the time of one step. */
static const double BEYOND_PRIMARY = 1.1;
/* A total is this close to the sum of the others in each run, rounding aside. */
static const double SUM_TOLERANCE = 0.01;
/* Or it takes this much of the primary, while the others take so much that they must lie in it. */
static const double NEARLY_ALL = 0.95;
static const double OVERLAP = 0.5;
/* Two equal timers are each the sum of the others. */
enum { FEWEST_WITH_TOTAL = 3 };

/* A timer in each run of the primary's. Where it was not printed, it took no time. */
struct timer_run {
    double *values;
    double tick;
};

static struct timer_run new_timer(struct arena *arena, const struct loss_end *end)
{
    return (struct timer_run){.values =
                                  arena_zeroed(arena, end->primary->samples.count, sizeof(double))};
}

static void add_timer(struct arena *arena, struct loss_end *end, const struct samples *own)
{
    const struct samples *all = &end->primary->samples;
    if (!end->has_family)
        end->has_family = arena_zeroed(arena, all->count, sizeof *end->has_family);
    struct timer_run timer = new_timer(arena, end);
    timer.tick = own->tick;
    for (size_t run = 0, next = 0; run < all->count; run++) {
        while (next < own->count && own->runs[next] < all->runs[run])
            next++;
        if (next < own->count && own->runs[next] == all->runs[run]) {
            timer.values[run] = own->values[next];
            end->has_family[run] = true;
        }
    }
    *APPEND(arena, &end->timers) = timer;
}

void losses_add(struct losses *losses, const struct reading *reference,
                const struct reading *largest)
{
    add_timer(&losses->arena, &losses->reference, &reference->samples);
    add_timer(&losses->arena, &losses->largest, &largest->samples);
}

/* A run that gave nothing of the family says nothing of any member. NAN if all are so. */
static struct bounded median_of(const struct loss_end *end, struct timer_run timer)
{
    const struct side *all = &end->primary->side;
    AUTO_FREE double *values = xcalloc(all->runs.n, sizeof *values);
    AUTO_FREE int *jobs = xcalloc(all->runs.n, sizeof *jobs);
    size_t n = 0;
    for (size_t run = 0; run < all->runs.n; run++) {
        if (!end->has_family[run])
            continue;
        jobs[n] = all->runs.jobs ? all->runs.jobs[run] : 0;
        values[n++] = timer.values[run];
    }
    struct side side = side_of((struct measurements){values, n, all->runs.jobs ? jobs : NULL},
                               (struct sampling){all->kind, all->spread});
    allocations_free(&side.allocations);
    return bounded_median(&side, timer.tick);
}

static void add_to_sum(struct timer_run *sum, const struct loss_end *end, size_t row)
{
    for (size_t run = 0; run < end->primary->samples.count; run++)
        sum->values[run] += end->timers.items[row].values[run];
    sum->tick = hypot(sum->tick, end->timers.items[row].tick);
}

/* Of all but one row, or of all if there is no such row. */
static struct timer_run sum_without(struct arena *arena, const struct loss_end *end, size_t row)
{
    struct timer_run sum = new_timer(arena, end);
    for (size_t i = 0; i < end->timers.count; i++)
        if (i != row)
            add_to_sum(&sum, end, i);
    return sum;
}

/* A time at both ends, in the family's unit. */
struct course {
    struct bounded reference, largest;
};

static struct course course_of(const struct losses *losses, struct timer_run reference,
                               struct timer_run largest)
{
    return (struct course){median_of(&losses->reference, reference),
                           median_of(&losses->largest, largest)};
}

static struct course course_without(struct losses *losses, size_t row)
{
    return course_of(losses, sum_without(&losses->arena, &losses->reference, row),
                     sum_without(&losses->arena, &losses->largest, row));
}

/* NAN unless it converts to the family's unit. */
static struct bounded primary_at(const struct loss_end *end, const struct family_result *family)
{
    const struct reading *primary = end->primary;
    const struct metric_traits *metric = primary->metric;
    double factor = metric_is_timer(metric->unit, metric->better)
                        ? unit_factor(metric->unit, family->unit)
                        : NAN;
    struct bounded median = bounded_median(&primary->side, primary->samples.tick);
    median.figure = estimate_times(median.figure, factor);
    return median;
}

static bool fits_in(struct course part, struct course whole)
{
    return part.reference.figure.low <= BEYOND_PRIMARY * whole.reference.figure.high &&
           part.largest.figure.low <= BEYOND_PRIMARY * whole.largest.figure.high;
}

static bool takes_of(struct course part, double fraction, struct course whole)
{
    return part.reference.figure.value >= fraction * whole.reference.figure.value &&
           part.largest.figure.value >= fraction * whole.largest.figure.value;
}

static bool is_sum_of_others(struct arena *arena, const struct loss_end *end, size_t row)
{
    struct timer_run own = end->timers.items[row];
    struct timer_run others = sum_without(arena, end, row);
    for (size_t run = 0; run < end->primary->samples.count; run++)
        if (fabs(own.values[run] - others.values[run]) >
            SUM_TOLERANCE * own.values[run] + hypot(own.tick, others.tick) / 2)
            return false;
    return end->timers.count >= FEWEST_WITH_TOTAL;
}

/* Says what the shares are of, and marks a total. Only the longest timer can be one. */
static struct course find_whole(struct losses *losses, struct family_table *table,
                                const struct family_result *family, const struct course *courses)
{
    struct course primary = {primary_at(&losses->reference, family),
                             primary_at(&losses->largest, family)};
    bool are_parts = true;
    size_t longest = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        are_parts = are_parts && fits_in(courses[i], primary);
        if (courses[i].largest.figure.value > courses[longest].largest.figure.value)
            longest = i;
    }
    struct course others = course_without(losses, longest);
    bool *is_total = &table->rows.items[longest].is_total;
    *is_total = (is_sum_of_others(&losses->arena, &losses->reference, longest) &&
                 is_sum_of_others(&losses->arena, &losses->largest, longest)) ||
                (are_parts && takes_of(courses[longest], NEARLY_ALL, primary) &&
                 takes_of(others, OVERLAP, courses[longest]));
    table->lost_by = are_parts ? LOSS_OF_PRIMARY : LOSS_OF_MEMBERS;
    if (are_parts)
        return primary;
    return *is_total ? courses[longest] : course_without(losses, table->rows.count);
}

/* A part can lose more than the whole only by as much as other parts have won. */
static void mark_outsiders(struct member_row_list rows)
{
    double won = 0;
    FOR_EACH (row, rows)
        won -= fmin(row->share.value, 0);
    FOR_EACH (row, rows) {
        struct estimate net = {row->share.value - won, row->share.low - won, row->share.high - won};
        row->is_outside = !row->is_total && share_is_excessive(net);
    }
}

/* Nested timers count twice, so this errs on the small side. */
static void find_uncovered(struct losses *losses, struct family_table *table, struct course whole,
                           struct bounded all)
{
    struct timer_run reference = new_timer(&losses->arena, &losses->reference);
    struct timer_run largest = new_timer(&losses->arena, &losses->largest);
    for (size_t i = 0; i < table->rows.count; i++) {
        if (table->rows.items[i].is_total || table->rows.items[i].is_outside)
            continue;
        add_to_sum(&reference, &losses->reference, i);
        add_to_sum(&largest, &losses->largest, i);
    }
    struct course parts = course_of(losses, reference, largest);
    struct bounded rest = loss_against(loss_against(whole.largest, parts.largest, 1, 0),
                                       loss_against(whole.reference, parts.reference, 1, 0),
                                       losses->ideal, losses->offset);
    if (rest.figure.low > 0 && rest.figure.value >= LEAST_EXPLANATION * all.figure.value)
        table->uncovered = bounded_estimate(loss_share(rest, all));
}

void losses_share_out(struct losses *losses, struct family_table *table,
                      const struct family_result *family)
{
    size_t count = table->rows.count;
    struct course *courses = arena_zeroed(&losses->arena, count, sizeof *courses);
    for (size_t i = 0; i < count; i++)
        courses[i] =
            course_of(losses, losses->reference.timers.items[i], losses->largest.timers.items[i]);
    if (!count || isnan(courses->reference.figure.value) || isnan(courses->largest.figure.value))
        return;
    struct course whole = find_whole(losses, table, family, courses);
    struct bounded all =
        loss_against(whole.largest, whole.reference, losses->ideal, losses->offset);
    bool is_shown = loss_is_shown(all, whole.largest.figure.value);
    if (is_shown)
        table->lost = bounded_estimate(all);
    for (size_t i = 0; i < count; i++) {
        struct bounded own =
            loss_against(courses[i].largest, courses[i].reference, losses->ideal, losses->offset);
        table->rows.items[i].lost = bounded_estimate(own);
        if (is_shown)
            table->rows.items[i].share = bounded_estimate(loss_share(own, all));
    }
    if (!is_shown)
        return;
    mark_outsiders(table->rows);
    find_uncovered(losses, table, whole, all);
}
