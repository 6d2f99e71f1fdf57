#include "core/results/ruling.h"

#include "core/results/figures.h"
#include "core/results/phrases.h"
#include "stats/family.h"
#include "stats/sequential.h"

#include <math.h>

const struct pair_verdict pair_verdicts[PAIR_VERDICT_COUNT] = {
    {"slower", "slower", true},
    {"failing", "failing more often", true},
    {"missing", "missing", true},
    {"not-reproduced", "without a verdict, as the baseline was not reproduced", true},
    {"faster", "faster", false},
    {"same", "the same", false},
    {"undecided", "undecided", false},
    {"added", "new", false},
};

struct ruling ruling_start(void)
{
    struct measurements none = {0};
    return (struct ruling){.comparison = compare_samples(none, none, COMPARE_ALPHA)};
}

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

const char *ruling_verdict(const struct ruling *ruling, struct verdict_terms terms)
{
    if (ruling->added || ruling->absence)
        return ruling->added ? "added" : "missing";
    enum verdict verdict = verdict_on_values(ruling, terms);
    if (verdict == VERDICT_SLOWER)
        return verdict_names[verdict];
    if (ruling->failing || ruling->unreproduced)
        return ruling->failing ? "failing" : "not-reproduced";
    bool doubtful = verdict == VERDICT_SAME && failures_rose(ruling->failures);
    return verdict_names[doubtful ? VERDICT_UNDECIDED : verdict];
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
    if (verdict >= VERDICT_FASTER && isnan(compare_change(&ruling->comparison).low))
        strings_add_owned(&parts, xformat("with so few runs, this assumes that they vary by %s",
                                          phrase_percent(ASSUMED_NOISE).text));
    return parts.count ? strings_join(&parts, "; ") : NULL;
}

void ruling_describe(json_object *view, const struct ruling *ruling, struct verdict_terms terms)
{
    AUTO_FREE char *reason = reason_of(ruling, terms);
    put_text(view, "reason", reason);
    put_estimate(view, "ratio", ruling->comparison.ratio);
    put_estimate(view, "difference", ruling->comparison.difference);
    struct allowance allowance = ruling->allowance;
    json_object *offset =
        put(view, "offset", allowance.source == OFFSET_NONE ? NULL : json_object_new_object());
    if (!offset)
        return;
    put_number(offset, "value", allowance.deviation);
    put_text(offset, "source", offset_source_names[allowance.source]);
}
