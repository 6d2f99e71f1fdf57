#include "loop/avoid.h"

#include "campaign/text.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/configurations.h"
#include "store/slow_nodes.h"

static bool is_spread(struct store *store, const struct job_row *job)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_leased_configurations(store, job->campaign, job->id);
    for (size_t i = 0; i < rows.count; i++)
        if (rows.items[i].state == PROGRESS_OPEN && rule_allocations(rows.items[i].rule) > 1)
            return true;
    return false;
}

json_object *avoid_list(struct store *store, const struct campaign *campaign,
                        const struct job_row *job)
{
    json_object *unwanted = json_object_new_array();
    AUTO_JSON json_object *slow = field_bool(campaign->settings_json, "avoid_slow_nodes")
                                      ? store_slow_nodes(store, campaign)
                                      : NULL;
    for (size_t i = 0; i < list_length(slow); i++)
        list_add(list_add(unwanted, json_object_new_array()),
                 json_object_get(field(list_item(slow, i), "node")));
    AUTO_JSON json_object *used = json_store_nodes_used(store, campaign->id, job->group);
    if (!list_length(used) || !is_spread(store, job))
        return unwanted;
    for (size_t i = 0; i < list_length(used); i++)
        list_add(unwanted, json_object_get(list_item(used, i)));
    return unwanted;
}

static void exclude(json_object *request, const char *own, json_object *unwanted, size_t count)
{
    AUTO_STRINGS struct strings nodes = {0};
    if (own)
        strings_add(&nodes, own);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < list_length(list_item(unwanted, i)); j++)
            if (list_text(list_item(unwanted, i), j))
                strings_add(&nodes, list_text(list_item(unwanted, i), j));
    AUTO_FREE char *joined = strings_join(&nodes, ",");
    put_text(request, "exclude", *joined ? joined : NULL);
}

void avoid_nodes(const struct scheduler *scheduler, json_object *request, json_object *unwanted)
{
    if (!list_length(unwanted))
        return;
    AUTO_FREE char *own = xstrdup(field_text(request, "exclude"));
    put_bool(request, "working_nodes_only", true);
    /* Each trial is a question to the controller: all at first, and then by halves. */
    size_t fits = 0;
    size_t too_many = list_length(unwanted) + 1;
    for (size_t count = too_many - 1; count > fits; count = (fits + too_many) / 2) {
        struct error err;
        exclude(request, own, unwanted, count);
        AUTO_ARENA struct arena arena = {0};
        struct resource_request typed; /* BRIDGE */
        record_decode(resource_request, &typed, request, &arena, &err);
        typed.working_nodes_only = true;
        if (!scheduler->planner->check || scheduler->planner->check(scheduler, &typed, &err) == 0)
            fits = count;
        else if (err.kind == ERROR_INVALID)
            too_many = count;
        else
            break;
    }
    json_object_object_del(request, "working_nodes_only");
    exclude(request, own, unwanted, fits);
}
