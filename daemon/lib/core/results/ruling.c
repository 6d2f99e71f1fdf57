#include "core/results/ruling.h"

#include "campaign/text.h"
#include "model/notation.h"
#include "stats/family.h"
#include "stats/sequential.h"
#include "stats/summary.h"

#include <math.h>

void rulings_weigh(struct ruling *rulings, size_t count, size_t challengers,
                   struct verdict_terms terms)
{
    AUTO_FREE struct comparison *comparisons = xcalloc(count, sizeof *comparisons);
    for (size_t i = 0; i < count; i++)
        comparisons[i] = rulings[i].comparison;
    if (!challengers)
        family_adjust(comparisons, count, terms);
    for (size_t i = 0; i < count; i++) {
        rulings[i].comparison.adjusted_p =
            challengers ? sequential_adjusted_p(&comparisons[i], challengers, 0)
                        : comparisons[i].adjusted_p;
        rulings[i].failing = failures_exceed(rulings[i].failures);
    }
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
    if (ruling->failing || ruling->unreproduced)
        return ruling->failing ? VERDICT_FAILING : VERDICT_NOT_REPRODUCED;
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
    if (verdict == VERDICT_UNDECIDED && !ruling->failing && !ruling->unreproduced)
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
                                .ratio = estimate_finite(ruling->comparison.ratio),
                                .difference = estimate_finite(ruling->comparison.difference)};
    if (ruling->allowance.source != OFFSET_NONE) {
        contrast.offset = arena_new(arena, struct allowance);
        *contrast.offset = ruling->allowance;
    }
    return contrast;
}
