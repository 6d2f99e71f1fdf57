#include "stats/compare.h"

#include "campaign/memory.h"
#include "stats/diagnostics.h"
#include "stats/laws.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

/* The n * m contrasts of two ascending samples, which are never written out. */
struct contrasts {
    const double *a, *b;
    size_t n, m;
    bool ratios; /* b[j] / a[i], rather than b[j] - a[i] */
};

static double contrast(const struct contrasts *all, size_t i, size_t j)
{
    return all->ratios ? all->b[j] / all->a[i] : all->b[j] - all->a[i];
}

static double halfway(const struct contrasts *all, double low, double high)
{
    return low == high ? low : all->ratios ? sqrt(low) * sqrt(high) : low / 2 + high / 2;
}

struct split {
    size_t count; /* of contrasts up to the pivot */
    double below; /* the largest of those */
    double above; /* the smallest of the others */
};

static struct split split_at(const struct contrasts *all, double pivot)
{
    struct split split = {0, -INFINITY, INFINITY};
    for (size_t i = 0, j = 0; i < all->n; i++) {
        while (j < all->m && contrast(all, i, j) <= pivot)
            j++;
        split.count += j;
        double below = j > 0 ? contrast(all, i, j - 1) : -INFINITY;
        double above = j < all->m ? contrast(all, i, j) : INFINITY;
        split.below = below > split.below ? below : split.below;
        split.above = above < split.above ? above : split.above;
    }
    return split;
}

/* The k-th smallest, from 1. Each pass halves the range, so there are few. */
static double contrast_at(const struct contrasts *all, size_t k)
{
    double low = contrast(all, all->n - 1, 0);
    double high = contrast(all, 0, all->m - 1);
    while (low < high) {
        double pivot = halfway(all, low, high);
        struct split split = split_at(all, pivot > low && pivot < high ? pivot : low);
        if (split.count >= k)
            high = split.below;
        else
            low = split.above;
    }
    return low;
}

static struct estimate estimate_of(const struct contrasts *all, size_t rank)
{
    size_t pairs = all->n * all->m;
    double median = contrast_at(all, pairs / 2 + 1);
    return (struct estimate){
        .value = pairs % 2 ? median : halfway(all, contrast_at(all, pairs / 2), median),
        .low = rank ? contrast_at(all, rank) : NAN,
        .high = rank ? contrast_at(all, pairs + 1 - rank) : NAN,
    };
}

/* Returns U, and the measure of ties that order_ranks would. */
static double count_pairs(const struct contrasts *all, double *ties)
{
    double u = 0;
    *ties = 0;
    for (size_t i = 0, j = 0; i < all->n || j < all->m;) {
        double value = fmin(i < all->n ? all->a[i] : INFINITY, j < all->m ? all->b[j] : INFINITY);
        size_t first_a = i;
        size_t first_b = j;
        while (i < all->n && all->a[i] == value)
            i++;
        while (j < all->m && all->b[j] == value)
            j++;
        double equal = (double)(i - first_a + j - first_b);
        u += (double)(j - first_b) * (double)(first_a + i) / 2;
        *ties += equal * equal * equal - equal;
    }
    return u;
}

/* Ascending, and without a first run that stands out as a cold one. The caller frees them. */
static double *warm_fractions(struct measurements *runs, bool logarithms, double unit)
{
    if (diagnose_warm_up(runs->values, runs->n, 0, false) ||
        diagnose_warm_up(runs->values, runs->n, 0, true))
        *runs = (struct measurements){runs->values + 1, runs->n - 1, NULL};
    double *fractions = order_sorted(runs->values, runs->n);
    for (size_t i = 0; i < runs->n; i++)
        fractions[i] = logarithms ? log(fractions[i]) : fractions[i] / unit;
    return fractions;
}

/* Returns the mean, and adds to the sum of squares. A stray run on the far side of its sample only
 * confirms the gap, so it must not pass for noise: it counts as half the gap away, at most. */
static double add_moments(double *sorted, size_t n, double to_other, double *squares)
{
    double limit = order_quantile(sorted, n, 0.5) - to_other / 2;
    double mean = 0;
    for (size_t i = 0; i < n; i++) {
        sorted[i] = to_other > 0 ? fmax(sorted[i], limit) : fmin(sorted[i], limit);
        mean += (sorted[i] - mean) / (double)(i + 1);
    }
    for (size_t i = 0; i < n; i++)
        *squares += (sorted[i] - mean) * (sorted[i] - mean);
    return mean;
}

static double squares_of(const double *values, size_t n)
{
    return n > 1 ? pow(summarize(values, n, INTERVAL_FIXED).stddev, 2) * (double)(n - 1) : 0;
}

static struct gap gap_of(struct measurements first, struct measurements second, bool logarithms,
                         double unit)
{
    AUTO_FREE double *a = warm_fractions(&first, logarithms, unit);
    AUTO_FREE double *b = warm_fractions(&second, logarithms, unit);
    size_t n = first.n;
    size_t m = second.n;
    double degrees = n + m > 2 ? (double)(n + m - 2) : NAN;
    struct gap gap = {.noise = sqrt((squares_of(a, n) + squares_of(b, m)) / degrees),
                      .n = n,
                      .m = m,
                      .clear = a[0] > b[m - 1] || b[0] > a[n - 1]};
    double rise = order_quantile(b, m, 0.5) - order_quantile(a, n, 0.5);
    double squares = 0;
    gap.size = add_moments(b, m, -rise, &squares) - add_moments(a, n, rise, &squares);
    gap.deviation = sqrt(squares / degrees);
    return gap;
}

static double unit_of(const struct contrasts *all)
{
    double unit =
        fmax(fabs(order_quantile(all->a, all->n, 0.5)), fabs(order_quantile(all->b, all->m, 0.5)));
    double largest =
        fmax(fmax(-all->a[0], all->a[all->n - 1]), fmax(-all->b[0], all->b[all->m - 1]));
    return unit > 0 ? unit : largest > 0 ? largest : 1;
}

struct comparison compare_samples(struct measurements a, struct measurements b, double alpha)
{
    static const struct estimate none = {NAN, NAN, NAN};
    struct comparison found = {
        .ratio = none, .difference = none, .u = NAN, .p = NAN, .gap.noise = NAN, .adjusted_p = NAN};
    if (!a.n || !b.n)
        return found;
    AUTO_FREE double *sorted_a = order_sorted(a.values, a.n);
    AUTO_FREE double *sorted_b = order_sorted(b.values, b.n);
    struct contrasts all = {sorted_a, sorted_b, a.n, b.n, sorted_a[0] > 0 && sorted_b[0] > 0};
    double ties = 0;
    found.u = count_pairs(&all, &ties);
    struct u_law untied = u_law_untied(a.n, b.n);
    struct u_law law = ties > 0 ? u_law_normal(a.n, b.n, ties) : untied;
    found.p = fmin(2 * u_law_at_most(&law, fmin(found.u, law.pairs - found.u)), 1);
    *(all.ratios ? &found.ratio : &found.difference) =
        estimate_of(&all, u_law_rank(&untied, alpha));
    free(untied.cumulative);
    found.base = fabs(order_quantile(sorted_a, a.n, 0.5));
    found.unit = unit_of(&all);
    found.gap = gap_of(a, b, all.ratios, found.unit);
    return found;
}

static double change_from(double base, double difference)
{
    return difference == 0 ? 1 : 1 + difference / base;
}

struct estimate compare_change(const struct comparison *comparison)
{
    struct estimate difference = comparison->difference;
    if (isnan(difference.value))
        return comparison->ratio;
    return (struct estimate){change_from(comparison->base, difference.value),
                             change_from(comparison->base, difference.low),
                             change_from(comparison->base, difference.high)};
}

void compare_holm(double *p, size_t count)
{
    AUTO_FREE double *keys = xcalloc(count, sizeof *keys);
    size_t tested = 0;
    for (size_t i = 0; i < count; i++) {
        keys[i] = isnan(p[i]) ? INFINITY : p[i];
        tested += !isnan(p[i]);
    }
    AUTO_FREE size_t *order = order_positions(keys, count);
    double highest = 0;
    for (size_t i = 0; i < tested; i++) {
        highest = fmax(highest, p[order[i]] * (double)(tested - i));
        p[order[i]] = fmin(highest, 1);
    }
}

enum verdict compare_verdict(struct estimate change, double adjusted_p, struct verdict_terms terms)
{
    double upper = 1 + terms.threshold;
    double lower = 1 / upper;
    if (change.low >= lower && change.high <= upper)
        return VERDICT_SAME;
    if (!(adjusted_p <= terms.alpha) || (change.value >= lower && change.value <= upper))
        return VERDICT_UNDECIDED;
    return (change.value > 1) == terms.higher_is_better ? VERDICT_FASTER : VERDICT_SLOWER;
}

/* Student's test is a second chance to err, so it gets only a part of alpha. */
static const double SIZE_SHARE = 0.2;

double family_noise(const struct comparison *all, size_t count)
{
    AUTO_FREE double *noises = xcalloc(count, sizeof *noises);
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(all[i].gap.noise))
            noises[known++] = all[i].gap.noise;
    return known ? order_median(noises, known) : 0;
}

static bool has_interval(const struct comparison *comparison)
{
    return !isnan(compare_change(comparison).low);
}

/* 1 unless the pair would count as changed if it were the only one. */
static double size_p(const struct comparison *comparison, double noise, double alpha)
{
    struct gap gap = comparison->gap;
    if (gap.size == 0)
        return 1;
    double degrees = (double)(gap.n + gap.m - 2);
    double shift = gap.size / sqrt(1 / (double)gap.n + 1 / (double)gap.m);
    double own = degrees > 0 ? student_p(shift / gap.deviation, degrees) : 0;
    if (has_interval(comparison))
        return comparison->p <= alpha ? fmax(own, normal_p(shift / noise)) : 1;
    if (!gap.clear || (degrees > 1 && own > alpha))
        return 1;
    return normal_p(shift / fmax(fmax(noise, gap.deviation), ASSUMED_NOISE));
}

/* With ties, the p of ranks can be small though the runs are too few for an interval. */
static double rank_p(const struct comparison *comparison)
{
    if (isnan(comparison->p))
        return NAN;
    return has_interval(comparison) ? fmax(comparison->p, comparison->offset_p) : 1;
}

static double or_by_size(double by_ranks, const struct comparison *comparison, size_t count,
                         double noise, double alpha)
{
    if (!(by_ranks > alpha))
        return by_ranks;
    double p = fmax(size_p(comparison, noise, alpha) / SIZE_SHARE, comparison->offset_p);
    return fmin(by_ranks, p * (double)count);
}

static void adjust_together(struct comparison *all, size_t count, size_t tested,
                            enum verdict direction, struct verdict_terms terms)
{
    AUTO_FREE double *p = xcalloc(count, sizeof *p);
    for (size_t i = 0; i < count; i++) {
        struct estimate change = compare_change(&all[i]);
        if (compare_verdict(change, all[i].adjusted_p, terms) == direction)
            return;
        double alone = rank_p(&all[i]);
        p[i] = compare_verdict(change, alone, terms) == direction ? alone : INFINITY;
    }
    AUTO_FREE size_t *order = order_positions(p, count);
    double lowest = INFINITY;
    for (size_t i = count; i-- > 0;) {
        lowest = fmin(lowest, p[order[i]] * (double)tested / (double)(i + 1));
        if (lowest <= terms.alpha)
            all[order[i]].adjusted_p = lowest;
    }
}

void family_adjust(struct comparison *all, size_t count, struct verdict_terms terms)
{
    AUTO_FREE double *p = xcalloc(count, sizeof *p);
    size_t tested = 0;
    for (size_t i = 0; i < count; i++) {
        p[i] = rank_p(&all[i]);
        tested += !isnan(p[i]);
    }
    compare_holm(p, count);
    double noise = family_noise(all, count);
    for (size_t i = 0; i < count; i++)
        all[i].adjusted_p = or_by_size(p[i], &all[i], tested, noise, terms.alpha);
    adjust_together(all, count, tested, VERDICT_SLOWER, terms);
    adjust_together(all, count, tested, VERDICT_FASTER, terms);
}

double family_adjust_alone(const struct comparison *comparison, size_t count, double noise,
                           double alpha)
{
    double by_ranks = rank_p(comparison) * (double)count;
    return or_by_size(by_ranks > 1 ? 1 : by_ranks, comparison, count, noise, alpha);
}

enum { FEWEST_A_SIDE = 3 };

static double one_sided_p(const struct node *node, const double *ranks, size_t total, double ties)
{
    size_t on = node->run_count;
    if (on < FEWEST_A_SIDE || total - on < FEWEST_A_SIDE)
        return NAN;
    double u = -(double)on * (double)(on + 1) / 2;
    for (size_t i = 0; i < on; i++)
        u += ranks[node->runs[i]];
    struct u_law law = u_law_normal(on, total - on, ties);
    return u_law_at_most(&law, law.pairs - u);
}

/* The value at position k of what is left of `all` without `taken`. Both are ascending. */
static double remaining_at(const double *all, const double *taken, size_t taken_count, size_t k)
{
    for (size_t i = 0; i < taken_count && taken[i] <= all[k]; i++)
        k++;
    return all[k];
}

/* Costs no more than the node's own runs, however many others there are. */
static double median_ratio(const struct node *node, const double *costs, const double *sorted,
                           size_t total)
{
    size_t on = node->run_count;
    size_t off = total - on;
    AUTO_FREE double *own = xcalloc(on, sizeof *own);
    for (size_t i = 0; i < on; i++)
        own[i] = costs[node->runs[i]];
    AUTO_FREE double *taken = order_sorted(own, on);
    return 2 * order_quantile(taken, on, 0.5) /
           (remaining_at(sorted, taken, on, (off - 1) / 2) +
            remaining_at(sorted, taken, on, off / 2));
}

void nodes_judge(const double *costs, size_t run_count, struct node *nodes, size_t node_count)
{
    AUTO_FREE double *sorted = order_sorted(costs, run_count);
    AUTO_FREE double *ranks = xcalloc(run_count, sizeof *ranks);
    AUTO_FREE double *p = xcalloc(node_count, sizeof *p);
    double ties = order_ranks(costs, run_count, ranks);
    for (size_t i = 0; i < node_count; i++)
        p[i] = one_sided_p(&nodes[i], ranks, run_count, ties);
    compare_holm(p, node_count);
    for (size_t i = 0; i < node_count; i++) {
        struct node *node = &nodes[i];
        node->p = p[i];
        node->ratio = p[i] <= COMPARE_ALPHA ? median_ratio(node, costs, sorted, run_count) : NAN;
        node->slow = node->ratio > 1 + COMPARE_THRESHOLD;
    }
}
