#include "core/results/steps.h"

#include "stats/offsets.h"

#include <math.h>
#include <stdlib.h>

/* A step is held against so many on either side. */
enum { NEIGHBOURS = 20 };

/* Each step is held against what the others show. */
static void allow_for_offsets(struct history_step *steps, size_t count)
{
    AUTO_FREE double *sizes = xcalloc(count, sizeof *sizes);
    for (size_t i = 0; i < count; i++)
        sizes[i] = steps[i].one_host ? NAN : offset_step(&steps[i].before, &steps[i].after);
    for (size_t i = 0; i < count; i++) {
        if (steps[i].one_host)
            continue;
        size_t first = i < NEIGHBOURS ? 0 : i - NEIGHBOURS;
        size_t end = count < i + NEIGHBOURS ? count : i + NEIGHBOURS;
        double own = sizes[i];
        sizes[i] = NAN;
        struct offset others = offset_of_steps(sizes + first, end - first);
        sizes[i] = own;
        steps[i].ruling.allowance = offsets_allow(&steps[i].ruling.comparison, &steps[i].before,
                                                  &steps[i].after, others, COMPARE_ALPHA);
    }
}

/* On one host the intervals allow for no offset, so the threshold must. */
static double learn_threshold(const struct history_step *steps, size_t count)
{
    AUTO_FREE double *ratios = xcalloc(count, sizeof *ratios);
    size_t known = 0;
    bool apart = false;
    for (size_t i = 0; i < count; i++) {
        double ratio = steps[i].ruling.comparison.ratio.value;
        apart |= steps[i].ruling.allowance.source != OFFSET_NONE;
        if (steps[i].one_host && !isnan(ratio))
            ratios[known++] = ratio;
    }
    return apart && !known ? COMPARE_THRESHOLD : changes_limit(ratios, known);
}

double steps_prepare(struct history_step *steps, size_t count, double threshold)
{
    allow_for_offsets(steps, count);
    if (isnan(threshold))
        threshold = learn_threshold(steps, count);
    for (size_t i = 0; i < count; i++)
        steps[i].threshold = threshold;
    return threshold;
}

static int latest_first(const void *first, const void *second)
{
    int64_t a = ((const struct history_step *)first)->point->campaign;
    int64_t b = ((const struct history_step *)second)->point->campaign;
    return (a < b) - (a > b);
}

/* The steps into one campaign are weighed together, as `compare` weighs its pairs. */
void steps_judge(struct arena *arena, struct history_step *steps, size_t count,
                 bool higher_is_better)
{
    if (count)
        qsort(steps, count, sizeof *steps, latest_first);
    AUTO_FREE struct ruling *rulings = xcalloc(count, sizeof *rulings);
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct verdict_terms terms = {.alpha = COMPARE_ALPHA};
        for (; end < count && steps[end].point->campaign == steps[first].point->campaign; end++) {
            rulings[end] = steps[end].ruling;
            terms.threshold = fmax(terms.threshold, steps[end].threshold);
        }
        rulings_weigh(rulings + first, end - first, 0, terms);
    }
    for (size_t i = 0; i < count; i++) {
        struct verdict_terms terms = {COMPARE_ALPHA, steps[i].threshold, higher_is_better};
        enum verdict verdict =
            rulings[i].absence ? VERDICT_FAILING : ruling_verdict(&rulings[i], terms);
        steps[i].point->contrast = ruling_contrast(arena, &rulings[i], terms);
        if (verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER || verdict == VERDICT_FAILING)
            steps[i].point->change = verdict;
    }
}
