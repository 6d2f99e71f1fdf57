#include "loop/jobplan.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "campaign/units.h"
#include "core/decisions/contest.h"
#include "store/builds.h"
#include "store/configurations.h"
#include "store/pins.h"
#include "store/runs.h"

#include <math.h>

static void put_pins(json_object *header, const struct engine *engine, const struct job *job,
                     const struct configuration_rows *rows)
{
    AUTO_FREE char *copies = path_join(engine->work_directory, COPIES);
    put_text(header, "copies", copies);
    put(header, "pins",
        store_pins(engine->store, (struct pin_set){job->campaign, false, job->request}));
    put(header, "baseline_pins",
        store_pins(engine->store, (struct pin_set){job->campaign, true, job->request}));
    json_object *identities = put(header, "identities", json_object_new_object());
    for (size_t i = 0; i < rows->count; i++) {
        const char *id = rows->items[i].identity;
        if (id && !field(identities, id))
            put(identities, id, store_identity(engine->store, job->campaign, id));
    }
}

static json_object *header_for(const struct campaign *campaign, const struct job *job,
                               json_object *inheritance)
{
    json_object *header = json_object_new_object();
    AUTO_FREE char *runs_directory = path_join(campaign->directory, "runs");
    put_int(header, "version", JOB_FILES_VERSION);
    put_int(header, "campaign", campaign->id);
    put_int(header, "job", job->id);
    put_text(header, "scheduler", campaign->scheduler);
    put_int(header, "seed", campaign->seed + job->id);
    json_object *usual = list_item(field(campaign->settings, "requests"), (size_t)job->group);
    put_number(header, "duration", field_number(job->request, "time"));
    put_bool(header, "shortened", field_number(job->request, "time") < field_number(usual, "time"));
    put_number(header, "cores", job->cores);
    put_number(header, "allowance", job->allowance);
    if (field_bool(campaign->settings, "contest_in_job"))
        put(header, "contest", contest_terms(campaign->settings));
    put_text(header, "runs_directory", runs_directory);
    put_from(header, "umask", inheritance);
    put_from(header, "stack_limit", inheritance);
    return header;
}

static bool has_history(const struct progress *progress)
{
    return progress->attempt > 1 || progress->done || progress->failures || progress->longest > 0 ||
           progress->profiled || progress->profile_failures;
}

static void put_history(json_object *lease, struct store *store, const struct campaign *campaign,
                        const struct configuration_row *row)
{
    put_int(lease, "done", row->progress.done);
    put_int(lease, "attempt", row->progress.attempt);
    put_int(lease, "failures", row->progress.failures);
    put_number(lease, "longest", row->progress.longest);
    put_int(lease, "profiled", row->progress.profiled);
    put_int(lease, "profile_failures", row->progress.profile_failures);

    /* A fixed rule needs them too, as `extend` may make it adaptive while the job runs. */
    AUTO_SAMPLES struct samples samples = {0};
    if (row->progress.done)
        samples = store_samples(store, campaign->id, row->position,
                                field_text(campaign->settings, "primary"));
    json_object *values = put(lease, "samples", json_object_new_array());
    for (size_t i = 0; i < samples.count; i++)
        list_add(values, json_number(samples.values[i]));
    put_number(lease, "tick", samples.count ? samples.tick : NAN);
}

/* An agent cannot judge the precision of a spread, so it is told when the daemon has. */
static json_object *rule_for_agent(const struct configuration_row *row)
{
    struct rule rule = row->rule;
    if (rule.spread && progress_has_timings(row->state))
        rule.runs = row->progress.done - rule.raced;
    return rule_to_json(rule);
}

static void append_lease(struct text *plan, struct store *store, const struct campaign *campaign,
                         const struct configuration_row *row)
{
    AUTO_JSON json_object *lease = json_object_new_object();
    put_int(lease, "configuration", row->position);
    put(lease, "rule", rule_for_agent(row));
    put_int(lease, "reference", row->reference);
    if (rule_allocations(row->rule) > 1)
        put_int(lease, "quota",
                progress_quota(&row->progress, row->rule, row->jobs,
                               field(campaign->settings, "budget") != NULL));
    /* Most of a wide campaign has none. */
    if (has_history(&row->progress))
        put_history(lease, store, campaign, row);
    if (row->identity)
        put_text(lease, "identity", row->identity);
    put_bool(lease, "goes_first", row->goes_first);
    AUTO_BUILD struct build build = {0};
    if (row->build && store_build(store, campaign->id, row->build, &build) &&
        build.state < BUILD_DONE)
        put_bool(lease, "builds", true);

    /* The spec is JSON already, and most of the line. */
    AUTO_FREE char *spec = store_spec_text(store, campaign->id, row->position);
    text_printf(plan, "{\"spec\":%s,%s\n", spec ? spec : "null", json_dump(lease) + 1);
}

char *job_plan_text(const struct engine *engine, const struct campaign *campaign,
                    const struct job *job, json_object *inheritance)
{
    struct text plan = {0};
    struct store *store = engine->store;
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_leased_configurations(store, campaign->id, job->id);
    AUTO_JSON json_object *header = header_for(campaign, job, inheritance);
    put_pins(header, engine, job, &rows);
    text_printf(&plan, "%s\n", json_dump(header));
    for (size_t i = 0; i < rows.count; i++)
        append_lease(&plan, store, campaign, &rows.items[i]);
    return text_take(&plan);
}

char *job_control_text(struct store *store, const struct job *job, bool stop)
{
    AUTO_JSON json_object *control = json_object_new_object();
    put_text(control, "action", stop ? "stop" : "run");
    json_object *rules = put(control, "rules", json_object_new_object());
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_leased_configurations(store, job->campaign, job->id);
    for (size_t i = 0; i < rows.count && !stop; i++)
        put(rules, format_number(rows.items[i].position).text, rule_for_agent(&rows.items[i]));
    return xstrdup(json_dump(control));
}
