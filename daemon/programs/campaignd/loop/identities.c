#include "loop/identities.h"

#include "core/goals/goal.h"
#include "loop/updates.h"
#include "store/builds.h"
#include "store/pins.h"
#include "store/provenance.h"

void identities_add_pins(struct store *store, const struct job_row *job, bool baseline,
                         struct pin_list pins)
{
    store_add_pins(store, (struct pin_set){job->campaign, baseline, &job->request}, pins);
}

void identities_add(struct store *store, const struct job_row *job, bool baseline, const char *id,
                    const struct identity *identity)
{
    AUTO_FREE char *conflict = store_pin_conflict(
        store, (struct pin_set){job->campaign, baseline, &job->request}, identity);
    store_add_identity(store, job->campaign, id, identity, conflict);
}

void identities_admit(struct store *store, struct arena *arena, int64_t campaign,
                      struct configuration_row *row, struct run *run)
{
    if (run->outcome != RUN_OK || !run->identity || string_equals(run->identity, row->identity))
        return;
    const char *conflict =
        arena_keep(arena, store_identity_conflict(store, campaign, run->identity));
    if (!conflict && !row->identity) {
        row->identity = run->identity;
        return;
    }
    run->error =
        arena_format(arena,
                     "this job found another %s than the campaign's other jobs; retry to go on "
                     "with theirs, or count afresh with: campaignctl retry %lld --accept-changes",
                     conflict ? conflict : "program", (long long)campaign);
    run->outcome = RUN_INTERRUPTED;
    run->metrics.count = 0;
    row->changed = conflict ? conflict : "program";
    if (row->state != PROGRESS_OPEN)
        return;
    row->state = PROGRESS_GIVEN_UP;
    configuration_blame(row, run->error, NULL, 0);
}

/* ---- Going on with other files ---- */

struct pin_changes {
    struct text_set paths;
    struct text_set verdicts; /* by identity: whether it has any of them */
    bool of_sources;
    bool of_all; /* what has changed is more than the login node can see */
};

static struct pin_changes changes_of(struct store *store, int64_t campaign, struct texts changed,
                                     struct configuration_rows rows)
{
    AUTO_ARENA struct arena arena = {0};
    struct pin_list pins = store_pins(store, (struct pin_set){.campaign = campaign}, &arena);
    AUTO_TABLE struct text_set pinned = {0};
    struct pin_changes changes = {0};
    FOR_EACH (path, changed)
        set_add(&changes.paths, *path);
    FOR_EACH (pin, pins) {
        set_add(&pinned, pin->path);
        changes.of_sources |= pin->role == ROLE_SOURCE && TABLE_GET(changes.paths, pin->path);
    }
    changes.of_all = changes.of_sources;
    FOR_EACH (row, rows)
        changes.of_all |=
            row->changed && (*row->changed != '/' || !TABLE_GET(pinned, row->changed));
    return changes;
}

static void changes_clear(struct pin_changes *changes)
{
    table_free(&changes->paths);
    table_free(&changes->verdicts);
}

static bool is_affected(struct store *store, int64_t campaign, struct pin_changes *changes,
                        const struct configuration_row *row)
{
    if (changes->of_all || row->changed)
        return true;
    /* A run of format 1 may have had any of them. */
    if (!row->identity)
        return row->progress.done && TABLE_COUNT(changes->paths);
    bool is_known = TABLE_GET(changes->verdicts, row->identity) != NULL;
    bool *has_any = TABLE_PUT(&changes->verdicts, row->identity);
    AUTO_ARENA struct arena arena = {0};
    struct identity identity;
    if (!is_known && store_identity(store, campaign, row->identity, &arena, &identity))
        FOR_EACH (file, identity.files)
            *has_any |= TABLE_GET(changes->paths, file->path) != NULL;
    return *has_any;
}

void identities_count_afresh(struct store *store, const struct campaign *campaign,
                             struct configuration_row *row)
{
    row->rule =
        goal_first_rule(goals[campaign->settings.goal.kind], row->rule, row->reference >= 0);
    row->progress = (struct progress){.attempt = 1, .profiles = row->progress.profiles};
    row->state = PROGRESS_OPEN;
    row->apart_until = store_last_run(store, campaign->id);
    row->starved = row->goes_first = false;
    row->lost_jobs = row->failed_runs = row->jobs = row->last_job = 0;
    row->busy = 0;
    row->identity = NULL;
    row->changed = NULL;
    configuration_blame(row, NULL, NULL, 0);
    save_configuration(store, campaign->id, row);
    store_unlink_hashes(store, campaign->id, row->position);
    store_drop_configuration_warnings(store, campaign->id, row->position);
}

static void take_new_pins(struct store *store, int64_t campaign, const struct pin_changes *changes,
                          const struct retaken_pins *retaken)
{
    static const char *const outdated[] = {"from-copies", "program-changed", "fingerprint-changed"};
    store_drop_pin(store, campaign, changes->of_all ? NULL : "moment");
    FOR_EACH_KEY (path, changes->paths)
        store_drop_pin(store, campaign, path);
    store_add_pins(store, (struct pin_set){.campaign = campaign}, retaken->pins);
    if (changes->of_sources)
        store_reopen_builds(store, campaign, true);
    for (size_t i = 0; i < COUNT_OF(outdated) && TABLE_COUNT(changes->paths); i++)
        store_drop_warnings(store, campaign, outdated[i]);
}

bool identities_renew(struct store *store, const struct campaign *campaign,
                      const struct retaken_pins *retaken, bool accept)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    AUTO_FREE bool *affected = xcalloc(rows.count, sizeof *affected);
    __attribute__((cleanup(changes_clear))) struct pin_changes changes =
        changes_of(store, campaign->id, retaken->changed, rows);
    bool any = false;
    for (size_t i = 0; i < rows.count; i++) {
        const struct configuration_row *row = &rows.items[i];
        affected[i] = is_affected(store, campaign->id, &changes, row);
        if (affected[i] && !accept && (row->progress.done || row->changed))
            return false;
        any |= affected[i];
    }
    /* Rivals are compared round by round, so none can start again alone. */
    bool all = any && accept && campaign->settings.goal.kind;
    for (size_t i = 0; i < rows.count; i++) {
        const struct configuration_row *row = &rows.items[i];
        bool failed_with_old = row->failed_runs && !row->identity && TABLE_COUNT(changes.paths);
        if (all || affected[i] || failed_with_old)
            identities_count_afresh(store, campaign, &rows.items[i]);
        any |= failed_with_old;
    }
    take_new_pins(store, campaign->id, &changes, retaken);
    return any;
}
