#include "loop/updates.h"

#include "campaign/text.h"
#include "store/jobs.h"
#include "store/misses.h"
#include "store/runs.h"

#include <math.h>

/* A size that has become a parameter enters its key, provided that it would run as it did. */
static int take_parameters(struct spec *spec, const char *line, struct arena *arena,
                           struct error *err)
{
    struct spec planned;
    if (record_parse(spec, &planned, line, arena, err) < 0)
        return -1;
    if (planned.launcher.kind != spec->launcher.kind)
        return error_set(err, ERROR_CONFLICT,
                         "it ran without a launcher, so its times cannot be set against those "
                         "under one; submit a new campaign with all the sizes");
    if (planned.nodes != spec->nodes || planned.ranks != spec->ranks ||
        planned.ranks_per_node != spec->ranks_per_node || planned.threads != spec->threads ||
        planned.gpus_per_rank != spec->gpus_per_rank)
        return error_set(err, ERROR_CONFLICT,
                         "that size is not under parameters, and follows from others in %.200s; "
                         "add values to those, or submit a new campaign",
                         spec->name);
    spec->key = planned.key;
    spec->parameters = planned.parameters;
    return 0;
}

/* A parameter that now varies enters its name. What it runs stays the same. */
static int move_configuration(struct store *store, int64_t campaign,
                              const struct configuration_row *row,
                              const struct planned_configuration *planned, const char *line,
                              struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct spec *spec = store_spec(store, &arena, campaign, row->position);
    /* Jobs, past and present, know their group by its number. */
    if (row->group != planned->group)
        return error_set(err, ERROR_CONFLICT,
                         "with these values %.200s would share its jobs with other "
                         "configurations than it has so far; submit a new campaign",
                         row->name);
    if (spec && spec->frozen_from)
        return error_set(err, ERROR_CONFLICT,
                         "it runs a copy of %s that release 1.0.0 made, which new configurations "
                         "would not; submit a new campaign",
                         spec->frozen_from);
    bool rekeyed = spec && !string_equals(spec->key, planned->key);
    if (rekeyed && take_parameters(spec, line, &arena, err) < 0)
        return -1;
    store_move_configuration(store, campaign, row->position, planned);
    if (rekeyed || (spec && !string_equals(spec->name, planned->name))) {
        spec->name = planned->name;
        store_amend_spec(store, campaign, row->position, spec);
    }
    return 0;
}

int add_configurations(struct store *store, int64_t campaign, const char *lines, struct error *err)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign);
    for (int position = 0; *lines; position++) {
        AUTO_ARENA struct arena arena = {0};
        AUTO_FREE char *entry = string_next_line(&lines);
        AUTO_FREE char *spec = string_next_line(&lines);
        struct planned_configuration planned;
        if (record_parse(planned_configuration, &planned, entry, &arena, err) < 0)
            return -1;
        if ((size_t)position >= rows.count)
            store_add_configuration(store, campaign, position, &planned,
                                    progress_expected(&(struct progress){0}, planned.rule), spec);
        else if (move_configuration(store, campaign, &rows.items[position], &planned, spec, err) <
                 0)
            return -1;
    }
    return 0;
}

void judge_configuration(struct store *store, const struct campaign *campaign,
                         struct configuration_row *row)
{
    AUTO_SAMPLES struct samples samples = {0};
    if (row->rule.precision > 0)
        samples = store_samples(store, campaign->id, row->position, campaign->settings.primary);
    configuration_judge(row, samples_measured(&samples), samples.tick);
}

void save_configuration(struct store *store, int64_t campaign, struct configuration_row *row)
{
    row->expected = configuration_expected(row);
    store_save_configuration(store, campaign, row);
}

void give_up_profiles(struct store *store, int64_t campaign, struct configuration_row *row,
                      const char *cause)
{
    row->progress.profile_failures = PROFILE_FAILURES_IN_A_ROW;
    if (row->state == PROGRESS_PROFILING)
        row->state = PROGRESS_DONE;
    if (!cause)
        return;
    AUTO_FREE char *message = xformat(
        "profiling was given up after %d of %d runs, which leaves the timings as they are: %s",
        row->progress.profiled, row->progress.profiles, cause);
    store_add_warning(store, campaign, row->position, "profile-failed", message);
}

void give_up_configuration(struct store *store, int64_t campaign, struct configuration_row *row,
                           const char *cause, const char *output)
{
    if (row->state == PROGRESS_PROFILING) {
        give_up_profiles(store, campaign, row, cause);
        return;
    }
    row->state = PROGRESS_GIVEN_UP;
    configuration_blame(row, cause, output, 0);
}

void tell_jobs(struct store *store, struct campaign *campaign)
{
    bool is_stopped = store_is_stopped(store, campaign->id);
    for (int id = 0; (id = store_next_active_job(store, campaign->id, id));) {
        AUTO_JOB struct job_row job = {0};
        if (!store_job(store, campaign->id, id, &job))
            continue;
        job.stop = job_stop_for(campaign->state, is_stopped, job.stop);
        store_save_job(store, &job);
        if (job.state == JOB_RUNNING && job.stop == STOP_NONE && campaign->state == CAMPAIGN_QUEUED)
            campaign_enter(campaign, CAMPAIGN_RUNNING, NULL, NAN);
    }
}
