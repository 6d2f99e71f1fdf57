/* prune.c - remove the logs and raw files of ended campaigns, one campaign at a time.
 * The database learns of it first, which also puts on disk all that their journals have given it.
 * Only the jobs up to then are touched, so a campaign may be reopened meanwhile. */
#include "api/handlers/handlers.h"

#include "api/answers/copies.h"
#include "api/answers/naming.h"
#include "campaign/clock.h"
#include "campaign/files.h"
#include "loop/log.h"
#include "store/campaigns.h"
#include "store/jobs.h"

#include <math.h>
#include <microhttpd.h>

struct pruning {
    int64_t only; /* a campaign, or 0 */
    double ended_by;
    bool copies;
    struct disposal disposal;
    struct prune_reply reply;

    struct campaign campaign; /* the one in hand */
    int last_job;
    int64_t bytes;
    int outcome;
    struct error error;
};

static void pruning_free(void *state)
{
    struct pruning *pruning = state;
    campaign_clear(&pruning->campaign);
    disposal_clear(&pruning->disposal);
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
        if (!pruning->reply.dry_run && directory_remove(path, &pruning->error) < 0)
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

static void note_pruned(struct pruning *pruning, struct arena *arena)
{
    const struct campaign *campaign = &pruning->campaign;
    if (!pruning->bytes && pruning->outcome == 0)
        return;
    pruning->reply.size += pruning->bytes;
    *APPEND(arena, &pruning->reply.campaigns) = (struct pruned_campaign){
        .id = campaign->id,
        .experiment = arena_text(arena, campaign->experiment),
        .ended = campaign->ended,
        .size = pruning->bytes,
        .error = pruning->outcome < 0 ? arena_text(arena, pruning->error.message) : NULL};
    if (!pruning->reply.dry_run)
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
    struct pruning *pruning = request->state;
    if (pruning->outcome < 0)
        return error_set(err, ERROR_SYSTEM, "some copies are left: %.800s", pruning->error.message);
    pruning->reply.copies = pruning->disposal.bytes;
    pruning->reply.size += pruning->disposal.bytes;
    return reply_record(request, MHD_HTTP_OK, prune_reply, &pruning->reply);
}

static int prune_next(struct request *request, struct error *err)
{
    struct pruning *pruning = request->state;
    note_pruned(pruning, &request->arena);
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
    if (!pruning->reply.dry_run)
        store_set_pruned_job(request->store, id, pruning->last_job);
    if (pruning->copies)
        disposal_release(&pruning->disposal, request->store, id);
    return request_defer(request, prune_files, prune_next);
}

int post_prune(struct request *request, struct error *err)
{
    struct prune_body body;
    if (request_body(request, prune_body, &body, err) < 0)
        return -1;
    if (body.campaign ? !isnan(body.older_than) : isnan(body.older_than))
        return error_set(err, ERROR_INVALID, "give either a campaign or older_than");
    if (body.older_than < 0)
        return error_set(err, ERROR_INVALID, "older_than is a number of seconds");
    const char *name = body.campaign ? body.campaign->name : NULL;
    if (body.campaign && !name)
        name = arena_format(&request->arena, "%lld", (long long)body.campaign->id);
    int64_t only = 0;
    if (name && campaign_named(request->store, name, &only, err) < 0)
        return -1;
    struct pruning *pruning = request->state = arena_new(&request->arena, struct pruning);
    request->free_state = pruning_free;
    *pruning = (struct pruning){.only = only,
                                .ended_by = clock_now() - body.older_than,
                                .copies = body.copies,
                                .disposal.dry_run = body.dry_run,
                                .reply.dry_run = body.dry_run};
    if (only && !store_campaign(request->store, only, &request->campaign))
        return error_set(err, ERROR_NOT_FOUND, "there is no campaign %lld", (long long)only);
    return prune_next(request, err);
}
