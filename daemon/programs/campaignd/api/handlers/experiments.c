/* experiments.c - serve stored definitions. */
#include "api/handlers/handlers.h"
#include "store/bridge.h" /* BRIDGE */

#include <microhttpd.h>

int get_experiments(struct request *request, struct error *err)
{
    int64_t limit = DEFAULT_PAGE;
    if (request_integer(request, "limit", 1, LARGEST_PAGE, &limit, err) < 0)
        return -1;
    json_object *reply = json_object_new_object();
    json_object *experiments =
        put(reply, "experiments",
            json_store_experiments(request->store, NULL, request_parameter(request, "cursor"),
                                   (int)limit + 1));
    bool more = list_length(experiments) > (size_t)limit;
    if (more)
        json_object_array_del_idx(experiments, (size_t)limit, 1);
    put_text(reply, "next",
             more ? field_text(list_item(experiments, (size_t)limit - 1), "name") : NULL);
    return reply_json(request, MHD_HTTP_OK, reply);
}

int get_experiment(struct request *request, struct error *err)
{
    const char *name = request->arguments.items[0];
    AUTO_JSON json_object *found = json_store_experiments(request->store, name, NULL, 1);
    json_object *experiment = json_object_get(list_item(found, 0));
    if (!experiment)
        return error_set(err, ERROR_NOT_FOUND, "there is no experiment named '%.200s'", name);
    put(experiment, "revisions", json_store_revisions(request->store, name, false));
    return reply_json(request, MHD_HTTP_OK, experiment);
}
