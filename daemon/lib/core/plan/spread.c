/* spread.c - over how many allocations each configuration's runs are spread. */
#include "core/plan/steps.h"

#include "core/decisions/progress.h"
#include "stats/allocations.h"

#include <sys/param.h>

static int spread_as_asked(struct configuration *configuration, int spread, struct error *err)
{
    const struct sweep *sweep = configuration->sweep;
    struct rule *rule = &configuration->rule;
    int least = spread * FEWEST_IN_ALLOCATION;
    rule->spread = spread;
    if (!is_text(sweep_node(sweep, "repetitions")) && !sweep_node(sweep, "repetitions.max"))
        rule->runs = MAX(rule->runs, spread * RUNS_PER_ALLOCATION);
    else if (rule->runs < least)
        return sweep_fault(sweep, "repetitions", err,
                           "repetitions: slurm.spread needs %d runs in each of its %d "
                           "allocations; allow at least %d",
                           FEWEST_IN_ALLOCATION, spread, least);
    return 0;
}

static size_t root_of(size_t *parents, size_t at)
{
    while (parents[at] != at)
        at = parents[at] = parents[parents[at]];
    return at;
}

/* Joins each configuration with its reference and with those that it is ranked among. Returns the
 * forest, which the caller frees. */
static size_t *join_compared(const struct configuration *all, size_t count)
{
    size_t *parents = xcalloc(count, sizeof *parents);
    AUTO_FREE size_t *last_ranked = xcalloc(count, sizeof *last_ranked);
    for (size_t i = 0; i < count; i++) {
        parents[i] = i;
        if (all[i].ranking >= 0)
            last_ranked[all[i].ranking] = i;
    }
    for (size_t i = 0; i < count; i++) {
        size_t own = root_of(parents, i);
        if (all[i].reference >= 0)
            parents[root_of(parents, (size_t)all[i].reference)] = own;
        if (all[i].ranking >= 0)
            parents[root_of(parents, last_ranked[all[i].ranking])] = own;
    }
    return parents;
}

/* Spreads all that are compared with each other, if they are not all in one job. That takes in the
 * sizes that share their reference's job: they have to follow it to stay interleaved with it. */
static void spread_what_crosses(struct configuration *all, size_t count)
{
    AUTO_FREE size_t *parents = join_compared(all, count);
    AUTO_FREE bool *crosses = xcalloc(count, sizeof *crosses);
    for (size_t i = 0; i < count; i++) {
        size_t root = root_of(parents, i);
        crosses[root] |= all[i].group != all[root].group;
    }
    for (size_t i = 0; i < count; i++) {
        if (!crosses[root_of(parents, i)])
            continue;
        all[i].rule.spread = DEFAULT_SPREAD;
        if (all[i].spec.afresh.runs)
            all[i].spec.afresh.spread = DEFAULT_SPREAD;
    }
}

int spread_apply(struct plan *plan, struct error *err)
{
    int spread = plan->settings.spread;
    if (!spread && plan->scheduler->allocates)
        spread_what_crosses(plan->configurations.items, plan->configurations.count);
    FOR_EACH (configuration, plan->configurations)
        if (spread > 1 && spread_as_asked(configuration, spread, err) < 0)
            return -1;
    return 0;
}
