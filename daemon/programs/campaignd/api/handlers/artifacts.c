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

struct listing {
    char *root;
    json_object *runs; /* each with `place` */
    json_object *reply;
    bool more;
};

static void listing_free(void *state)
{
    struct listing *listing = state;
    free(listing->root);
    json_object_put(listing->runs);
    json_object_put(listing->reply);
    free(listing);
}

static void list_files(void *state)
{
    static const char *const keys[] = {"run", "configuration", "repetition"};
    struct listing *listing = state;
    json_object *all = field(listing->reply, "artifacts");
    size_t done = 0;
    for (; done < list_length(listing->runs) && list_length(all) < LARGEST_PAGE; done++) {
        json_object *run = list_item(listing->runs, done);
        struct error ignored;
        AUTO_CLOSE int fd = artifacts_open(listing->root, field_text(run, "place"), &ignored);
        AUTO_FREE char *directory = path_join(listing->root, field_text(run, "place"));
        size_t first = list_length(all);
        AUTO_JSON json_object *files = json_object_new_array();
        if (fd >= 0)
            artifacts_list(directory, files);
        for (size_t i = 0; i < list_length(files); i++) {
            list_add(all, json_object_get(list_item(files, i)));
            for (size_t j = 0; j < COUNT_OF(keys); j++)
                put_from(list_item(all, first + i), keys[j], run);
        }
    }
    put_cursor(listing->reply, listing->more || done < list_length(listing->runs),
               field_int(list_item(listing->runs, done - 1), "run", 0));
}

static int reply_listing(struct request *request, struct error *err)
{
    (void)err;
    return reply_json(request, MHD_HTTP_OK,
                      json_object_get(((struct listing *)request->state)->reply));
}

static void add_run(struct request *request, const struct run *run)
{
    json_object *entry =
        list_add(((struct listing *)request->state)->runs, json_object_new_object());
    AUTO_FREE char *name =
        store_configuration_name(request->store, request->campaign.id, run->configuration);
    AUTO_FREE char *place = place_of(run);
    put_int(entry, "run", run->id);
    put_text(entry, "configuration", name);
    put_int(entry, "repetition", run->repetition);
    put_text(entry, "place", place);
}

int get_artifacts(struct request *request, struct error *err)
{
    int64_t campaign = request->campaign.id;
    const char *only = request_parameter(request, "run");
    AUTO_FREE bool *chosen = NULL;
    AUTO_RUN struct run named = {0};
    struct page page;
    if (request_page(request, &page, err) < 0 ||
        (only && run_named(request, only, &named, err) < 0) ||
        configurations_named(request, request_parameter(request, "configuration"), &chosen, err) <
            0)
        return -1;
    struct listing *listing = request->state = xcalloc(1, sizeof *listing);
    request->free_state = listing_free;
    *listing = (struct listing){xstrdup(request->campaign.directory), json_object_new_array(),
                                json_object_new_object(), false};
    put_int(listing->reply, "id", campaign);
    put(listing->reply, "artifacts", json_object_new_array());
    if (named.kind == RUN_PROFILED)
        add_run(request, &named);
    struct run_filter filter = {.configurations = chosen, .kind = run_kind_names[RUN_PROFILED]};
    for (int64_t id = page.cursor;
         !only && !listing->more && (id = store_next_run(request->store, campaign, &filter, id));) {
        AUTO_RUN struct run run = {0};
        listing->more = (int64_t)list_length(listing->runs) == page.limit;
        if (!listing->more && store_run(request->store, campaign, id, &run))
            add_run(request, &run);
    }
    return request_defer(request, list_files, reply_listing);
}

/* ---- One file ---- */

int get_artifact(struct request *request, struct error *err)
{
    const char *name = request_parameter(request, "name");
    AUTO_RUN struct run run = {0};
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
