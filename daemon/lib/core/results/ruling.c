#include "core/results/ruling.h"

#include "campaign/text.h"
#include "model/notation.h"
#include "stats/compare.h"
#include "stats/stopping.h"

#include <math.h>
#include <stdlib.h>

void rulings_weigh(struct ruling *rulings, size_t count, size_t challengers,
                   struct verdict_terms terms)
{
    AUTO_FREE struct comparison *comparisons = xcalloc(count, sizeof *comparisons);
    for (size_t i = 0; i < count; i++)
        comparisons[i] = rulings[i].comparison;
    if (!challengers)
        family_adjust(comparisons, count, terms);
    for (size_t i = 0; i < count; i++)
        rulings[i].comparison.adjusted_p =
            challengers ? sequential_adjusted_p(&comparisons[i], challengers, 0)
                        : comparisons[i].adjusted_p;
}

static enum verdict verdict_on_values(const struct ruling *ruling, struct verdict_terms terms)
{
    return compare_verdict(compare_change(&ruling->comparison), ruling->comparison.adjusted_p,
                           terms);
}

enum verdict ruling_verdict(const struct ruling *ruling, struct verdict_terms terms)
{
    if (ruling->added || ruling->absence)
        return ruling->added ? VERDICT_ADDED : VERDICT_MISSING;
    enum verdict verdict = verdict_on_values(ruling, terms);
    if (verdict == VERDICT_SLOWER)
        return verdict;
    if (failures_exceed(ruling->failures))
        return VERDICT_FAILING;
    if (ruling->unreproduced)
        return VERDICT_NOT_REPRODUCED;
    if (ruling->unlike.reason)
        return VERDICT_INCOMPARABLE;
    bool doubtful = verdict == VERDICT_SAME && failures_rose(ruling->failures);
    return doubtful ? VERDICT_UNDECIDED : verdict;
}

static const char *doubt_of(const struct ruling *ruling, struct verdict_terms terms)
{
    const struct comparison *comparison = &ruling->comparison;
    struct estimate change = compare_change(comparison);
    if (isnan(comparison->p))
        return "the base has no runs to compare";
    if (isnan(change.low))
        return terms.alpha < COMPARE_ALPHA ? "all but a large change needs at least 5 runs a side"
                                           : "all but a large change needs at least 4 runs a side";
    enum verdict alone = compare_verdict(change, fmax(comparison->p, comparison->offset_p), terms);
    if (alone == VERDICT_SLOWER)
        return "alone it would count as slower, but among so many it may be chance; compare it "
               "again after more runs";
    if (comparison->offset_p > terms.alpha && ruling->one_host)
        return "other work on the machine can make as much of a difference";
    if (comparison->offset_p > terms.alpha)
        return "allocations alone can differ by as much";
    bool within = fabs(log(change.value)) <= log1p(terms.threshold);
    return within && (change.low > 1 || change.high < 1)
               ? "they differ, but perhaps by less than the threshold"
               : "it would take more runs";
}

static char *reason_of(const struct ruling *ruling, struct verdict_terms terms)
{
    if (ruling->added || ruling->absence)
        return xstrdup(ruling->added ? "the base has no such configuration" : ruling->absence);
    AUTO_STRINGS struct strings parts = {0};
    struct failure_pair failures = ruling->failures;
    if (failures_rose(failures))
        strings_add_owned(&parts,
                          xformat("%d of its %d runs failed or timed out, against %d of %d",
                                  failures.new.failed, failures.new.failed + failures.new.ok,
                                  failures.base.failed, failures.base.failed + failures.base.ok));
    if (ruling->unreproduced)
        strings_add_owned(&parts,
                          xformat("the baseline was not reproduced: %s", ruling->unreproduced));
    enum verdict verdict = verdict_on_values(ruling, terms);
    if (ruling->unlike.reason)
        strings_add(&parts, ruling->unlike.reason);
    else if (verdict == VERDICT_UNDECIDED && !failures_exceed(failures) && !ruling->unreproduced)
        strings_add(&parts, doubt_of(ruling, terms));
    if ((verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER) &&
        isnan(compare_change(&ruling->comparison).low))
        strings_add_owned(&parts, xformat("with so few runs, this assumes that they vary by %s",
                                          rough_percent(ASSUMED_NOISE).text));
    return parts.count ? strings_join(&parts, "; ") : NULL;
}

struct contrast ruling_contrast(struct arena *arena, const struct ruling *ruling,
                                struct verdict_terms terms)
{
    struct contrast contrast = {.reason = arena_keep(arena, reason_of(ruling, terms)),
                                .remedy = ruling->unlike.remedy,
                                .ratio = estimate_finite(ruling->comparison.ratio),
                                .difference = estimate_finite(ruling->comparison.difference)};
    if (ruling->allowance.source != OFFSET_NONE) {
        contrast.offset = arena_new(arena, struct allowance);
        *contrast.offset = ruling->allowance;
    }
    return contrast;
}

/* A step is held against so many on either side. */
enum { NEIGHBOURS = 20 };

/* Each step is held against what the others show. */
static void allow_for_offsets(struct history_step *steps, size_t count)
{
    AUTO_FREE double *sizes = xcalloc(count, sizeof *sizes);
    for (size_t i = 0; i < count; i++)
        sizes[i] = steps[i].ruling.one_host ? NAN : offset_step(&steps[i].before, &steps[i].after);
    for (size_t i = 0; i < count; i++) {
        if (steps[i].ruling.one_host) {
            steps[i].ruling.allowance =
                offsets_allow_known(&steps[i].ruling.comparison, &steps[i].before, &steps[i].after,
                                    (struct offset){0}, COMPARE_ALPHA);
            continue;
        }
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

/* On one host the intervals allow only for a load that shows, so the threshold must. */
static double learn_threshold(const struct history_step *steps, size_t count)
{
    AUTO_FREE double *ratios = xcalloc(count, sizeof *ratios);
    size_t known = 0;
    bool apart = false;
    for (size_t i = 0; i < count; i++) {
        double ratio = steps[i].ruling.comparison.ratio.value;
        apart |= !steps[i].ruling.one_host && steps[i].ruling.allowance.source != OFFSET_NONE;
        if (steps[i].ruling.one_host && !isnan(ratio))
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
