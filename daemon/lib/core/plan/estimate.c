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

/* Of measuring a race's winner afresh, whichever that is. */
struct afresh_cost {
    double least, most;
};
TABLE_OF(afresh_costs, struct afresh_cost);

void estimate_add(struct arena *arena, struct dry_run *plan, const char *lines,
                  struct precedent_list precedents)
{
    AUTO_TABLE struct precedent_table by_key = {0};
    FOR_EACH (precedent, precedents)
        *TABLE_PUT(&by_key, precedent->key) = *precedent;
    struct cost_estimate cost = {0};
    AUTO_TABLE struct afresh_costs races = {0};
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
        const char *race = entry.race_name ? entry.race_name : "";
        bool known = TABLE_GET(races, race);
        struct afresh_cost *afresh = TABLE_PUT(&races, race);
        afresh->least = fmin(known ? afresh->least : INFINITY,
                             progress_expected(&(struct progress){0}, entry.afresh) * each);
        afresh->most = fmax(afresh->most, entry.afresh.runs * each);
        cost.campaign = MAX(cost.campaign, precedent->campaign);
        cost.configurations++;
    }
    if (!cost.configurations)
        return;
    FOR_EACH_VALUE (afresh, races) {
        cost.core_hours += afresh->least;
        cost.max_core_hours += afresh->most;
    }
    *(plan->estimate = arena_new(arena, struct cost_estimate)) = cost;
    if (cost.core_hours > plan->budget)
        add_warning(arena, &plan->warnings, "small-budget",
                    "the budget is %.0f%% of what the campaign is likely to need, so it will end "
                    "with fewer runs",
                    100 * plan->budget / cost.core_hours);
}
