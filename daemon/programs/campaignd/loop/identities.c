#include "loop/identities.h"

#include "core/decisions/contest.h"
#include "loop/updates.h"
#include "store/builds.h"
#include "store/pins.h"
#include "store/provenance.h"

#include <stdlib.h>

static struct pin_set set_of(const struct job_row *job, json_object *event)
{
    return (struct pin_set){job->campaign, field_bool(event, "baseline"), job->request_json};
}

void identities_add_pins(struct store *store, const struct job_row *job, json_object *event)
{
    store_add_pins(store, set_of(job, event), field(event, "pins"));
}

void identities_add(struct store *store, const struct job_row *job, json_object *event)
{
    json_object *identity = field(event, "identity");
    if (!field_text(event, "id") || !is_map(identity))
        return;
    AUTO_FREE char *conflict = store_pin_conflict(store, set_of(job, event), identity);
    store_add_identity(store, job->campaign, field_text(event, "id"), identity, conflict);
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

struct changes {
    json_object *paths;
    json_object *verdicts; /* by identity: whether it has any of them */
    bool of_sources;
    bool of_all; /* what has changed is more than the login node can see */
};

static void note_changes(struct changes *changes, json_object *pins, json_object *retaken,
                         const struct configuration_rows *rows)
{
    json_object *changed = field(retaken, "changed");
    for (size_t i = 0; i < list_length(changed); i++) {
        const char *path = list_text(changed, i);
        put_bool(changes->paths, path, true);
        changes->of_sources |= string_equals(field_text(field(pins, path), "role"), "source");
    }
    for (size_t i = 0; i < rows->count; i++) {
        const char *path = rows->items[i].changed;
        changes->of_all |= path && (*path != '/' || !field(pins, path));
    }
    changes->of_all |= changes->of_sources;
}

static bool is_affected(struct store *store, int64_t campaign, struct changes *changes,
                        const struct configuration_row *row)
{
    if (changes->of_all || row->changed)
        return true;
    /* A run of format 1 may have had any of them. */
    if (!row->identity)
        return row->progress.done && json_object_object_length(changes->paths);
    if (!field(changes->verdicts, row->identity)) {
        AUTO_JSON json_object *identity = store_identity(store, campaign, row->identity);
        json_object *files = field(identity, "files");
        bool has_any = false;
        for (size_t i = 0; i < list_length(files); i++)
            has_any |= field(changes->paths, field_text(list_item(files, i), "path")) != NULL;
        put_bool(changes->verdicts, row->identity, has_any);
    }
    return field_bool(changes->verdicts, row->identity);
}

void identities_count_afresh(struct store *store, const struct campaign *campaign,
                             struct configuration_row *row)
{
    enum goal_kind goal = contest_from_json(campaign->settings_json).goal;
    if (goal == GOAL_BEST || (goal == GOAL_COMPARE && row->reference >= 0)) {
        row->rule.runs = contest_first_rule(goal).runs;
        row->rule.precision = 0;
        row->rule.raced = 0;
    }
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

static void take_new_pins(struct store *store, int64_t campaign, const struct changes *changes,
                          json_object *retaken)
{
    static const char *const outdated[] = {"from-copies", "program-changed", "fingerprint-changed"};
    store_drop_pin(store, campaign, changes->of_all ? NULL : "moment");
    json_object_object_foreach (changes->paths, path, changed) {
        (void)changed;
        store_drop_pin(store, campaign, path);
    }
    store_add_pins(store, (struct pin_set){.campaign = campaign}, field(retaken, "pins"));
    if (changes->of_sources)
        store_reopen_builds(store, campaign, true);
    for (size_t i = 0; i < COUNT_OF(outdated) && json_object_object_length(changes->paths); i++)
        store_drop_warnings(store, campaign, outdated[i]);
}

bool identities_renew(struct store *store, const struct campaign *campaign, json_object *retaken,
                      bool accept)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    AUTO_JSON json_object *pins = store_pins(store, (struct pin_set){.campaign = campaign->id});
    AUTO_JSON json_object *paths = json_object_new_object();
    AUTO_JSON json_object *verdicts = json_object_new_object();
    AUTO_FREE bool *affected = xcalloc(rows.count, sizeof *affected);
    struct changes changes = {.paths = paths, .verdicts = verdicts};
    note_changes(&changes, pins, retaken, &rows);
    bool any = false;
    for (size_t i = 0; i < rows.count; i++) {
        const struct configuration_row *row = &rows.items[i];
        affected[i] = is_affected(store, campaign->id, &changes, row);
        if (affected[i] && !accept && (row->progress.done || row->changed))
            return false;
        any |= affected[i];
    }
    /* Rivals are compared round by round, so none can start again alone. */
    bool all = any && accept && field(campaign->settings_json, "goal");
    for (size_t i = 0; i < rows.count; i++) {
        const struct configuration_row *row = &rows.items[i];
        bool failed_with_old =
            row->failed_runs && !row->identity && json_object_object_length(paths);
        if (all || affected[i] || failed_with_old)
            identities_count_afresh(store, campaign, &rows.items[i]);
        any |= failed_with_old;
    }
    take_new_pins(store, campaign->id, &changes, retaken);
    return any;
}
