/* artifacts.c - list and serve the raw files of profiled runs. A shared file system may hang, so
 * every read happens beside the loop. */
#include "api/handlers/handlers.h"

#include "api/answers/naming.h"
#include "api/http/download.h"
#include "campaign/files.h"
#include "profilers/artifacts.h"
#include "store/configurations.h"
#include "store/jobs.h"

#include <microhttpd.h>
#include <stdlib.h>

/* Relative to the campaign's directory. */
static char *place_of(const struct run *run)
{
    AUTO_FREE char *job = job_directory(".", run->job);
    AUTO_FREE char *place = artifacts_place(run->configuration, run->repetition, run->attempt);
    return path_join(job, place);
}

/* ---- The list ---- */

struct profiled_run {
    const char *place;
    struct artifact file; /* what all its files have in common */
};

struct artifact_search {
    struct arena *arena;
    const char *root;
    LIST_OF(, struct profiled_run) runs;
    size_t searched;
    bool more;
    struct artifact_list found;
};

static void list_files(void *state)
{
    struct artifact_search *search = state;
    while (search->searched < search->runs.count && search->found.count < LARGEST_PAGE) {
        struct profiled_run *run = &search->runs.items[search->searched++];
        struct artifact_list files = artifacts_at(search->arena, search->root, run->place);
        FOR_EACH (file, files) {
            run->file.name = file->name;
            run->file.size = file->size;
            *APPEND(search->arena, &search->found) = run->file;
        }
    }
}

static int reply_files(struct request *request, struct error *err)
{
    (void)err;
    const struct artifact_search *search = request->state;
    struct artifact_page page = {request->campaign.id, .artifacts = search->found};
    if (search->searched)
        page.next = page_cursor(request, search->more || search->searched < search->runs.count,
                                search->runs.items[search->searched - 1].file.run);
    return reply_record(request, MHD_HTTP_OK, artifact_page, &page);
}

static void add_run(struct request *request, const struct run *run)
{
    struct artifact_search *search = request->state;
    char *name = store_configuration_name(request->store, request->campaign.id, run->configuration);
    *APPEND(search->arena, &search->runs) =
        (struct profiled_run){arena_keep(search->arena, place_of(run)),
                              {.run = run->id,
                               .configuration = arena_keep(search->arena, name),
                               .repetition = run->repetition}};
}

int get_artifacts(struct request *request, struct error *err)
{
    int64_t campaign = request->campaign.id;
    const char *only = request_parameter(request, "run");
    AUTO_FREE bool *chosen = NULL;
    struct run named = {0};
    struct paging page;
    if (request_page(request, &page, err) < 0 ||
        (only && run_named(request, only, &named, err) < 0) ||
        configurations_named(request, request_parameter(request, "configuration"), &chosen, err) <
            0)
        return -1;
    struct artifact_search *search = request->state =
        arena_new(&request->arena, struct artifact_search);
    search->arena = &request->arena;
    search->root = arena_text(search->arena, request->campaign.directory);
    if (named.kind == RUN_PROFILED)
        add_run(request, &named);
    struct run_filter filter = {.configurations = chosen, .kind = run_kind_names[RUN_PROFILED]};
    for (int64_t id = page.cursor;
         !only && !search->more && (id = store_next_run(request->store, campaign, &filter, id));) {
        struct run run = {0};
        search->more = (int64_t)search->runs.count == page.limit;
        if (!search->more && store_run(request->store, &request->arena, campaign, id, &run))
            add_run(request, &run);
    }
    return request_defer(request, list_files, reply_files);
}

/* ---- One file ---- */

int get_artifact(struct request *request, struct error *err)
{
    const char *name = request_parameter(request, "name");
    struct run run = {0};
    if (run_named(request, request->arguments.items[1], &run, err) < 0 ||
        check_unpruned(request, run.job, err) < 0)
        return -1;
    if (!name)
        return error_set(err, ERROR_INVALID, "give the artifact's `name`, as the list has it");
    if (run.kind != RUN_PROFILED)
        return error_set(err, ERROR_NOT_FOUND, "run %lld was not profiled, so it has no artifacts",
                         (long long)run.id);
    AUTO_FREE char *place = place_of(&run);
    AUTO_FREE char *path = xformat("%s/%s", place, name);
    return reply_download(request, path);
}
