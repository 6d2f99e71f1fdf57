/* estimate.c - what a planned campaign will cost, going by earlier ones. */
#include "core/plan/plan.h"

#include "core/decisions/progress.h"
#include "core/goals/goal.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

TABLE_OF(precedent_table, struct precedent);

/* Adds the profiled runs, and the warm-ups with which each job begins. */
static double with_untimed(const struct dry_configuration *entry, double runs)
{
    struct progress progress = {0};
    int jobs = 0;
    while (progress.done < fmin(runs, entry->repetitions.runs))
        progress.done = progress_quota(&progress, entry->repetitions, jobs++, false);
    return runs + (double)entry->warmup * jobs + (entry->profile ? entry->profile->runs : 0);
}

void estimate_add(struct arena *arena, struct dry_run *plan, const char *lines,
                  struct precedent_list precedents)
{
    AUTO_TABLE struct precedent_table by_key = {0};
    FOR_EACH (precedent, precedents)
        *TABLE_PUT(&by_key, precedent->key) = *precedent;
    struct cost_estimate cost = {0};
    /* Of measuring a race's winner afresh, whichever that is. */
    double least_afresh = INFINITY;
    double most_afresh = 0;
    while (*lines && precedents.count) {
        AUTO_ARENA struct arena scratch = {0};
        AUTO_FREE char *line = string_next_line(&lines);
        struct dry_configuration entry;
        if (record_parse(dry_configuration, &entry, line, &scratch, &(struct error){0}) < 0)
            continue;
        size_t prefix =
            string_starts(entry.key, BASELINE_KEY_PREFIX) ? strlen(BASELINE_KEY_PREFIX) : 0;
        const struct precedent *precedent = TABLE_GET(by_key, entry.key + prefix);
        if (!precedent)
            continue;
        struct rule rule = entry.repetitions;
        double runs =
            fmin(fmax(precedent->runs, progress_expected(&(struct progress){0}, rule)), rule.runs);
        double each = precedent->seconds * plan->jobs.items[entry.job - 1].cores / 3600;
        cost.core_hours += with_untimed(&entry, runs) * each;
        cost.max_core_hours +=
            with_untimed(&entry, goal_most_runs(goals[plan->goal], rule.runs)) * each;
        least_afresh =
            fmin(least_afresh, progress_expected(&(struct progress){0}, entry.afresh) * each);
        most_afresh = fmax(most_afresh, entry.afresh.runs * each);
        cost.campaign = MAX(cost.campaign, precedent->campaign);
        cost.configurations++;
    }
    if (!cost.configurations)
        return;
    cost.core_hours += least_afresh;
    cost.max_core_hours += most_afresh;
    *(plan->estimate = arena_new(arena, struct cost_estimate)) = cost;
    if (cost.core_hours > plan->budget)
        add_warning(arena, &plan->warnings, "small-budget",
                    "the budget is %.0f%% of what the campaign is likely to need, so it will end "
                    "with fewer runs",
                    100 * plan->budget / cost.core_hours);
}
