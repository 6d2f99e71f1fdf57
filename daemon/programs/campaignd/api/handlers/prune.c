/* prune.c - remove the logs and raw files of ended campaigns, one campaign at a time.
 * The database learns of it first, which also puts on disk all that their journals have given it.
 * Only the jobs up to then are touched, so a campaign may be reopened meanwhile. */
#include "api/handlers/handlers.h"

#include "api/answers/copies.h"
#include "api/answers/naming.h"
#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/tree.h"
#include "loop/log.h"
#include "store/jobs.h"
#include "store/upkeep.h"

#include <math.h>
#include <microhttpd.h>
#include <stdlib.h>

struct pruning {
    int64_t only; /* a campaign, or 0 */
    double ended_by;
    bool dry_run, copies;
    struct disposal disposal;
    json_object *entries;

    struct campaign campaign; /* the one in hand */
    int last_job;
    int64_t bytes;
    int outcome;
    struct error error;
};

static void pruning_free(void *state)
{
    struct pruning *pruning = state;
    json_object_put(pruning->entries);
    campaign_clear(&pruning->campaign);
    disposal_clear(&pruning->disposal);
    free(pruning);
}

static void prune_within(struct pruning *pruning, const char *directory)
{
    AUTO_STRINGS struct strings names = {0};
    if (directory_list(directory, &names, &pruning->error) < 0)
        pruning->outcome = -1;
    for (size_t i = 0; i < names.count; i++) {
        int job = job_of_directory(names.items[i]);
        if (!job || job > pruning->last_job)
            continue;
        AUTO_FREE char *path = path_join(directory, names.items[i]);
        pruning->bytes += tree_bytes(path);
        if (!pruning->dry_run && directory_remove(path, &pruning->error) < 0)
            pruning->outcome = -1;
    }
}

static void prune_files(void *state)
{
    struct pruning *pruning = state;
    AUTO_FREE char *runs = path_join(pruning->campaign.directory, "runs");
    pruning->bytes = 0;
    pruning->outcome = 0;
    prune_within(pruning, pruning->campaign.directory);
    prune_within(pruning, runs);
}

static void record(struct pruning *pruning)
{
    const struct campaign *campaign = &pruning->campaign;
    if (!pruning->bytes && pruning->outcome == 0)
        return;
    json_object *entry = list_add(pruning->entries, json_object_new_object());
    put_int(entry, "id", campaign->id);
    put_text(entry, "experiment", campaign->experiment);
    put_number(entry, "ended", campaign->ended);
    put_int(entry, "size", pruning->bytes);
    put_text(entry, "error", pruning->outcome < 0 ? pruning->error.message : NULL);
    if (!pruning->dry_run)
        log_line(LOG_INFO, "campaign %lld (%s): pruned", (long long)campaign->id,
                 campaign->experiment);
}

static void prune_copies(void *state)
{
    struct pruning *pruning = state;
    pruning->outcome = disposal_remove(&pruning->disposal, &pruning->error);
}

static int reply_pruned(struct request *request, struct error *err)
{
    const struct pruning *pruning = request->state;
    if (pruning->outcome < 0)
        return error_set(err, ERROR_SYSTEM, "some copies are left: %.800s", pruning->error.message);
    int64_t total = pruning->disposal.bytes;
    for (size_t i = 0; i < list_length(pruning->entries); i++)
        total += field_int(list_item(pruning->entries, i), "size", 0);
    json_object *reply = json_object_new_object();
    put_bool(reply, "dry_run", pruning->dry_run);
    put_int(reply, "size", total);
    put_int(reply, "copies", pruning->disposal.bytes);
    put(reply, "campaigns", json_object_get(pruning->entries));
    return reply_json(request, MHD_HTTP_OK, reply);
}

static int prune_next(struct request *request, struct error *err)
{
    struct pruning *pruning = request->state;
    record(pruning);
    int64_t done = pruning->campaign.id;
    int64_t id = pruning->only ? (done ? 0 : pruning->only)
                               : store_next_ended_campaign(request->store, done, pruning->ended_by);
    campaign_clear(&pruning->campaign);
    if (!id || !store_campaign(request->store, id, &pruning->campaign)) {
        disposal_prepare(&pruning->disposal, request->store, request->engine->work_directory);
        return request_defer(request, prune_copies, reply_pruned);
    }
    if (!campaign_has_ended(pruning->campaign.state) ||
        store_next_active_job(request->store, id, 0))
        return error_set(err, ERROR_CONFLICT,
                         "campaign %lld or one of its jobs has not ended; wait, or cancel it first",
                         (long long)id);
    pruning->last_job = store_last_job(request->store, id);
    if (!pruning->dry_run)
        store_set_pruned_job(request->store, id, pruning->last_job);
    if (pruning->copies)
        disposal_release(&pruning->disposal, request->store, id);
    return request_defer(request, prune_files, prune_next);
}

static int check_order(json_object *body, struct error *err)
{
    static const char *const flags[] = {"dry_run", "copies"};
    if (!field(body, "campaign") == !field(body, "older_than"))
        return error_set(err, ERROR_INVALID, "give either a campaign or older_than");
    if (field(body, "older_than") && !(field_number(body, "older_than") >= 0))
        return error_set(err, ERROR_INVALID, "older_than is a number of seconds");
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (field(body, flags[i]) && !json_object_is_type(field(body, flags[i]), json_type_boolean))
            return error_set(err, ERROR_INVALID, "%s is true or false", flags[i]);
    return 0;
}

int post_prune(struct request *request, struct error *err)
{
    AUTO_JSON json_object *body = request_object(
        request, (const char *const[]){"campaign", "older_than", "dry_run", "copies", NULL}, err);
    const char *name = json_object_get_string(field(body, "campaign"));
    int64_t only = 0;
    if (!body || check_order(body, err) < 0 ||
        (name && campaign_named(request->store, name, &only, err) < 0))
        return -1;
    struct pruning *pruning = request->state = xcalloc(1, sizeof *pruning);
    request->free_state = pruning_free;
    *pruning = (struct pruning){.only = only,
                                .ended_by = clock_now() - field_number(body, "older_than"),
                                .dry_run = field_bool(body, "dry_run"),
                                .copies = field_bool(body, "copies"),
                                .disposal.dry_run = field_bool(body, "dry_run"),
                                .entries = json_object_new_array()};
    if (only && !store_campaign(request->store, only, &request->campaign))
        return error_set(err, ERROR_NOT_FOUND, "there is no campaign %lld", (long long)only);
    return prune_next(request, err);
}

int check_unpruned(struct request *request, int job, struct error *err)
{
    if (job > store_pruned_job(request->store, request->campaign.id))
        return 0;
    return error_set(err, ERROR_NOT_FOUND,
                     "the logs and artifacts of campaign %lld have been pruned, up to its job %d; "
                     "its results remain",
                     (long long)request->campaign.id,
                     store_pruned_job(request->store, request->campaign.id));
}
