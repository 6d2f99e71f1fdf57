#include "loop/recount.h"

#include "campaign/clock.h"
#include "campaign/jobfiles.h"
#include "loop/goals.h"
#include "loop/misses.h"
#include "loop/updates.h"
#include "store/pins.h"
#include "store/tallies.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* A configuration so far. It owns the texts of its latest failure. */
struct recounted {
    struct configuration_row row;
    char *error, *output;
};

void recount_begin(struct recount *recount, struct store *store, int64_t campaign)
{
    *recount = (struct recount){campaign, .before = store_configurations(store, campaign)};
    recount->configurations = xcalloc(recount->before.count, sizeof *recount->configurations);
    FOR_EACH (before, recount->before) {
        struct configuration_row *row = &recount->configurations[before->position].row;
        *row = *before;
        row->progress.done = row->progress.failures = 0;
        row->progress.attempt = 1;
        row->failed_runs = row->jobs = row->last_job = 0;
        row->busy = 0;
        row->identity = NULL;
        configuration_blame(row, NULL, NULL, 0);
    }
}

void recount_clear(struct recount *recount)
{
    for (size_t i = 0; i < recount->before.count; i++) {
        free(recount->configurations[i].error);
        free(recount->configurations[i].output);
    }
    free(recount->configurations);
    free(recount->warnings);
    configuration_rows_clear(&recount->before);
    table_free(&recount->identities);
    table_free(&recount->warned);
    arena_free(&recount->arena);
}

/* ---- One run ---- */

/* The same files and place, with the new metrics. NULL if the store has no such identity. */
static const struct renamed_identity *rename_identity(struct recount *recount, struct store *store,
                                                      const char *id, const char *metrics_hash)
{
    if (!id)
        return NULL;
    AUTO_FREE char *key = xformat("%s %s", id, metrics_hash);
    if (TABLE_GET(recount->identities, key))
        return TABLE_GET(recount->identities, key);
    struct arena *arena = &recount->arena;
    struct renamed_identity renamed;
    if (!store_identity(store, recount->campaign, id, arena, &renamed.identity))
        return NULL;
    renamed.identity.metrics = arena_text(arena, metrics_hash);
    renamed.id = arena_keep(arena, identity_id(&renamed.identity));
    renamed.conflict = arena_keep(arena, store_identity_conflict(store, recount->campaign, id));
    *TABLE_PUT(&recount->identities, key) = renamed;
    return TABLE_GET(recount->identities, key);
}

/* One that comes back must have measured what the others did. */
static void admit(struct recount *recount, struct store *store, struct reread_run *reread,
                  const char *metrics_hash)
{
    struct run *run = &reread->run;
    struct configuration_row *row = &recount->configurations[run->configuration].row;
    const struct renamed_identity *own =
        rename_identity(recount, store, run->identity, metrics_hash);
    if (own)
        run->identity = own->id;
    if (!own || reread->apart || run->outcome != RUN_OK)
        return;
    const struct renamed_identity *earlier = rename_identity(
        recount, store, recount->before.items[run->configuration].identity, metrics_hash);
    const char *counted = earlier ? earlier->id : row->identity;
    if (reread->earlier == RUN_OK ||
        (!own->conflict && (!counted || string_equals(counted, own->id)))) {
        row->identity = counted ? counted : own->id;
        return;
    }
    run->outcome = RUN_FAILED;
    run->error = "it can be read now, but it had other files than the runs that count";
}

static void renumber(struct run *run, const struct progress *progress, struct arena *arena)
{
    if (run->repetition == progress->done + 1 && run->attempt == progress->attempt)
        return;
    if (!run->details.ran_as) {
        run->details.ran_as = arena_new(arena, struct run_number);
        *run->details.ran_as = (struct run_number){run->repetition, run->attempt};
    }
    run->repetition = progress->done + 1;
    run->attempt = progress->attempt;
}

static void note_totals(struct recount *recount, const struct reread_run *reread)
{
    const struct run *run = &reread->run;
    bool was_ok = reread->earlier == RUN_OK;
    bool is_ok = run->outcome == RUN_OK;
    recount->gained[run->kind][run->outcome] += was_ok != is_ok;
    recount->totals.runs++;
    if (run->kind != RUN_TIMED)
        return;
    recount->totals.restored += is_ok && !was_ok;
    recount->totals.dropped += was_ok && !is_ok;
    recount->successes_before += was_ok;
    recount->successes += is_ok;
    recount->reshuffled |= was_ok != is_ok || (is_ok && reread->primary_moved);
    if (was_ok && !is_ok && !recount->first_failure) {
        recount->first_failure = run->id;
        recount->first_error = arena_text(&recount->arena, run->error);
    }
}

static void note_warnings(struct recount *recount, const struct reread_run *reread)
{
    FOR_EACH (warning, reread->warnings) {
        AUTO_FREE char *key = xformat("%d %s", reread->run.configuration, warning->code);
        if (!set_add(&recount->warned, key))
            continue;
        recount->warnings =
            xgrow(recount->warnings, recount->warning_count, sizeof *recount->warnings);
        struct warning_row *row = &recount->warnings[recount->warning_count++];
        *row = (struct warning_row){reread->run.configuration, *warning};
        record_keep(warning, &row->warning, &recount->arena);
    }
}

void recount_run(struct recount *recount, struct store *store, struct reread_run *reread,
                 const char *metrics_hash, struct arena *arena)
{
    struct run *run = &reread->run;
    struct recounted *counted = &recount->configurations[run->configuration];
    admit(recount, store, reread, metrics_hash);
    if (reread->apart || run->kind == RUN_PROFILED)
        return;
    if (run->kind == RUN_TIMED)
        renumber(run, &counted->row.progress, arena);
    note_totals(recount, reread);
    note_warnings(recount, reread);
    configuration_count_run(&counted->row,
                            &(struct run_event){.run = *run,
                                                .elapsed = number_named(run->metrics, "time"),
                                                .output = reread->output});
    if (counted->row.failed_run != run->id)
        return;
    const struct configuration_row *before = &recount->before.items[run->configuration];
    bool is_known = before->failed_run == run->id && string_equals(before->error, run->error);
    free(counted->error);
    free(counted->output);
    counted->error = xstrdup(run->error);
    counted->output = xstrdup(is_known ? before->error_output : reread->output);
    configuration_blame(&counted->row, counted->error, counted->output, run->id);
}

/* ---- The configurations ---- */

/* What the runs do not tell: how long their hooks took, and what `retry` has forgiven. */
static void restore_history(struct configuration_row *row, const struct configuration_row *before)
{
    if (before->progress.done)
        row->busy = before->busy * row->progress.done / before->progress.done;
    if (before->state != PROGRESS_GIVEN_UP)
        row->progress.failures = MIN(row->progress.failures, before->progress.failures);
    if (!before->error && row->failed_runs <= before->failed_runs)
        configuration_blame(row, NULL, NULL, 0);
    row->goes_first = before->goes_first;
    row->lost_jobs = before->lost_jobs;
}

/* A budget, a build or a changed file still ends one that lacks runs. */
static void keep_other_endings(struct configuration_row *row,
                               const struct configuration_row *before)
{
    if (row->state == PROGRESS_DONE) {
        row->starved = row->starved && before->progress.done >= row->progress.done;
        row->changed = before->state == PROGRESS_GIVEN_UP ? NULL : row->changed;
    } else if (before->starved) {
        row->state = row->progress.done ? PROGRESS_DONE : PROGRESS_GIVEN_UP;
    } else if (before->state == PROGRESS_GIVEN_UP && !before->failed_run) {
        row->state = PROGRESS_GIVEN_UP;
    }
    if (row->state == PROGRESS_GIVEN_UP && before->error && !before->failed_run)
        configuration_blame(row, before->error, before->error_output, 0);
}

bool recount_judge(struct recount *recount, struct store *store, const struct campaign *campaign,
                   double deadline)
{
    while (recount->judged < recount->before.count) {
        const struct configuration_row *before = &recount->before.items[recount->judged];
        struct configuration_row *row = &recount->configurations[recount->judged++].row;
        restore_history(row, before);
        judge_configuration(store, campaign, row);
        keep_other_endings(row, before);
        if (clock_monotonic() > deadline)
            return false;
    }
    return true;
}

static int64_t store_configurations_anew(struct recount *recount, struct store *store,
                                         const struct campaign *campaign)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows = {.count = recount->before.count};
    rows.items = arena_zeroed(&rows.arena, rows.count, sizeof *rows.items);
    for (size_t i = 0; i < rows.count; i++)
        rows.items[i] = recount->configurations[i].row;
    if (campaign->settings.goal.kind && (recount->reshuffled || campaign->state != CAMPAIGN_DONE))
        goals_reconsider(store, campaign, rows);
    int64_t missing = 0;
    FOR_EACH (row, rows) {
        keep_other_endings(row, &recount->before.items[row->position]);
        save_configuration(store, campaign->id, row);
        missing += MAX(row->expected - row->progress.done, 0);
        if (row->state != PROGRESS_DONE && progress_owes_profiles(&row->progress))
            missing += row->progress.profiles - row->progress.profiled;
    }
    return missing;
}

/* No job may follow from a reread, so a campaign that has ended stays so. */
static void conclude(struct store *store, struct campaign *campaign, int64_t missing, double now)
{
    struct workload workload = store_workload(store, campaign->id);
    enum campaign_state before = campaign->state;
    double ended = campaign->ended;
    bool lacks_runs = workload.open || workload.given_up;
    if (lacks_runs && (before == CAMPAIGN_PAUSED || before == CAMPAIGN_CANCELLED))
        return;
    campaign->state = CAMPAIGN_RUNNING;
    AUTO_FREE char *reason = misses_explain(store, campaign, true);
    if (!reason)
        reason =
            xformat("it lacks %lld run%s since it was reread; go on with: campaignctl retry %lld",
                    (long long)missing, missing == 1 ? "" : "s", (long long)campaign->id);
    if (workload.open)
        campaign_enter(campaign, CAMPAIGN_FAILED, reason, now);
    else
        campaign_conclude(campaign, workload, now);
    if (campaign_has_ended(before))
        campaign->ended = ended;
}

int64_t recount_store(struct recount *recount, struct store *store, struct campaign *campaign,
                      double now)
{
    FOR_EACH_VALUE (renamed, recount->identities)
        store_add_identity(store, campaign->id, renamed->id, &renamed->identity, renamed->conflict);
    for (size_t i = 0; i < recount->warning_count; i++) {
        const struct warning_row *row = &recount->warnings[i];
        store_add_warning(store, campaign->id, row->configuration, row->warning.code,
                          row->warning.message);
    }
    for (int kind = 0; kind < RUN_KIND_COUNT; kind++)
        for (int outcome = 0; outcome < RUN_OUTCOME_COUNT; outcome++)
            store_add_tally(store, run_kind_names[kind], run_outcome_names[outcome],
                            (double)recount->gained[kind][outcome]);
    int64_t missing = store_configurations_anew(recount, store, campaign);
    misses_review(store, campaign);
    conclude(store, campaign, missing, now);
    return missing;
}
