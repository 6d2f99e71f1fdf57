#include "core/plan/estimate.h"

#include "campaign/text.h"
#include "core/decisions/contest.h"
#include "core/plan/baseline.h"
#include "core/profile/settings.h"

#include <math.h>
#include <string.h>

static json_object *precedent_of(json_object *precedents, const char *key)
{
    bool is_twin = string_starts(key, BASELINE_KEY_PREFIX);
    return field(precedents, key + (is_twin ? strlen(BASELINE_KEY_PREFIX) : 0));
}

/* That it takes to get so many runs. Each begins with the warm-ups. */
static int jobs_for(struct rule rule, double runs)
{
    struct progress progress = {0};
    int jobs = 0;
    while (progress.done < fmin(runs, rule.runs))
        progress.done = progress_quota(&progress, rule, jobs++, false);
    return jobs;
}

void estimate_add(json_object *plan, const char *configurations, json_object *precedents)
{
    enum goal_kind goal = contest_from_json(plan).goal;
    double likely = 0;
    double most = 0;
    /* Of measuring a race's winner afresh, whichever that is. */
    double least_afresh = INFINITY;
    double most_afresh = 0;
    int64_t known = 0;
    int64_t latest = 0;
    while (*configurations && json_object_object_length(precedents)) {
        AUTO_JSON json_object *entry = json_next_line(&configurations);
        json_object *precedent = precedent_of(precedents, field_text(entry, "key"));
        if (!precedent)
            continue;
        json_object *job = list_item(field(plan, "jobs"), (size_t)field_int(entry, "job", 1) - 1);
        struct rule rule = rule_from_json(field(entry, "repetitions"));
        double runs =
            fmin(fmax(field_number(precedent, "runs"), progress_goal(&(struct progress){0}, rule)),
                 rule.runs);
        double warmups = (double)field_int(entry, "warmup", 0);
        int most_runs = contest_most_runs(goal, rule.runs);
        double core_hours = field_number(precedent, "seconds") * field_number(job, "cores") / 3600;
        likely += (runs + warmups * jobs_for(rule, runs) + profile_runs(entry)) * core_hours;
        most +=
            (most_runs + warmups * jobs_for(rule, most_runs) + profile_runs(entry)) * core_hours;
        struct rule afresh = rule_from_json(field(entry, "afresh"));
        least_afresh =
            fmin(least_afresh, progress_goal(&(struct progress){0}, afresh) * core_hours);
        most_afresh = fmax(most_afresh, afresh.runs * core_hours);
        latest = field_int(precedent, "campaign", 0) > latest ? field_int(precedent, "campaign", 0)
                                                              : latest;
        known++;
    }
    json_object *estimate = put(plan, "estimate", known ? json_object_new_object() : NULL);
    if (!estimate)
        return;
    likely += least_afresh;
    most += most_afresh;
    put_number(estimate, "core_hours", likely);
    put_number(estimate, "max_core_hours", most);
    put_int(estimate, "configurations", known);
    put_int(estimate, "campaign", latest);
    if (likely > field_number(plan, "budget"))
        warning_add(field(plan, "warnings"), "small-budget",
                    "the budget is %.0f%% of what the campaign is likely to need, so it will end "
                    "with fewer runs",
                    100 * field_number(plan, "budget") / likely);
}
