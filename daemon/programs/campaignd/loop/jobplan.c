#include "loop/jobplan.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "campaign/table.h"
#include "core/syntax/unit.h"
#include "loop/goals.h"
#include "store/builds.h"
#include "store/configurations.h"
#include "store/misses.h"
#include "store/pins.h"
#include "store/runs.h"

#include <math.h>

static struct named_identity_list identities_of(struct store *store, struct arena *arena,
                                                int64_t campaign, struct configuration_rows rows)
{
    struct named_identity_list identities = {0};
    AUTO_TABLE struct text_set seen = {0};
    FOR_EACH (row, rows) {
        if (!row->identity || !set_add(&seen, row->identity))
            continue;
        struct named_identity *entry = APPEND(arena, &identities);
        entry->id = row->identity;
        store_identity(store, campaign, row->identity, arena, &entry->identity);
    }
    return identities;
}

static char *header_text(const struct engine *engine, const struct campaign *campaign,
                         const struct job_row *job, const struct inheritance *inheritance,
                         struct configuration_rows rows)
{
    AUTO_ARENA struct arena arena = {0};
    struct store *store = engine->store;
    const struct settings *settings = &campaign->settings;
    struct plan_header header = {
        .version = JOB_FILES_VERSION,
        .campaign = campaign->id,
        .job = job->id,
        .scheduler = campaign->scheduler,
        .seed = campaign->seed + job->id,
        .duration = job->request.time > 0 ? job->request.time : NAN,
        .shortened = job->request.time < settings->requests.items[job->group].time,
        .cores = job->cores,
        .allowance = job->allowance,
        .goal = settings->goal.in_job ? goals_terms(settings) : BLANK(goal_terms),
        .runs_directory = arena_keep(&arena, path_join(campaign->directory, "runs")),
        .umask = inheritance->umask,
        .stack_limit = inheritance->stack_limit,
        .matched = store_matches(store, &arena, campaign->id),
        .copies = arena_keep(&arena, path_join(engine->work_directory, COPIES)),
        .pins = store_pins(store, (struct pin_set){job->campaign, false, &job->request}, &arena),
        .baseline_pins =
            store_pins(store, (struct pin_set){job->campaign, true, &job->request}, &arena),
        .identities = identities_of(store, &arena, job->campaign, rows),
    };
    return record_dump(plan_header, &header);
}

/* An agent cannot judge the precision of a spread, so it is told when the daemon has. */
static struct rule rule_for_agent(const struct configuration_row *row)
{
    struct rule rule = row->rule;
    if (rule.spread && progress_has_timings(row->state))
        rule.runs = row->progress.done - rule.raced;
    return rule;
}

/* The agent judges in the base unit. A run knows its unit even where the metric has none, because
 * configurations print different dimensions. */
static double base_unit_scale(struct store *store, const struct campaign *campaign,
                              const struct samples *samples)
{
    AUTO_ARENA struct arena arena = {0};
    struct run last;
    if (!samples->count ||
        !store_run(store, &arena, campaign->id, samples->runs[samples->count - 1], &last))
        return 1;
    return unit_scale(text_named(last.units, campaign->settings.primary));
}

static void append_lease(struct text *plan, struct store *store, const struct campaign *campaign,
                         const struct configuration_row *row)
{
    AUTO_ARENA struct arena arena = {0};
    struct build_row build;
    struct lease_line lease = {
        .configuration = row->position,
        .rule = rule_for_agent(row),
        .reference = row->reference,
        .quota = rule_allocations(row->rule) > 1
                     ? progress_quota(&row->progress, row->rule, row->jobs,
                                      !isnan(campaign->settings.budget))
                     : INT_MAX,
        .earlier = {row->progress, .tick = NAN},
        .identity = row->identity,
        .excused = store_missed_by(store, &arena, campaign->id, row->position),
        .goes_first = row->goes_first,
        .builds = row->build && store_build(store, &arena, campaign->id, row->build, &build) &&
                  build.state < BUILD_DONE,
    };
    /* A fixed rule needs them too, as `extend` may make it adaptive while the job runs. */
    AUTO_SAMPLES struct samples samples = {0};
    if (row->progress.done)
        samples = store_samples(store, campaign->id, row->position, campaign->settings.primary);
    double scale = base_unit_scale(store, campaign, &samples);
    for (size_t i = 0; i < samples.count; i++)
        samples.values[i] *= scale;
    lease.earlier.samples = (struct numbers){.items = samples.values, .count = samples.count};
    lease.earlier.tick = samples.count ? samples.tick * scale : NAN;

    /* The spec is JSON already, and most of the line. */
    AUTO_FREE char *spec = store_spec_text(store, campaign->id, row->position);
    AUTO_FREE char *rest = record_dump(lease_line, &lease);
    text_printf(plan, "{\"spec\":%s,%s\n", spec ? spec : "null", rest + 1);
}

char *job_plan_text(const struct engine *engine, const struct campaign *campaign,
                    const struct job_row *job, const struct inheritance *inheritance)
{
    struct text plan = {0};
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_leased_configurations(engine->store, campaign->id, job->id);
    AUTO_FREE char *header = header_text(engine, campaign, job, inheritance, rows);
    text_printf(&plan, "%s\n", header);
    FOR_EACH (row, rows)
        append_lease(&plan, engine->store, campaign, row);
    return text_take(&plan);
}

char *job_control_text(struct store *store, const struct job_row *job, enum control_action action)
{
    struct control control = {.action = action};
    AUTO_CONFIGURATIONS struct configuration_rows rows = {0};
    if (action == CONTROL_RUN) {
        rows = store_leased_configurations(store, job->campaign, job->id);
        control.matched = store_matches(store, &rows.arena, job->campaign);
    }
    FOR_EACH (row, rows) {
        const char *position = arena_format(&rows.arena, "%d", row->position);
        *APPEND(&rows.arena, &control.rules) = (struct control_rule){position, rule_for_agent(row)};
    }
    return record_dump(control, &control);
}
