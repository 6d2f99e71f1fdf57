#include "loop/avoid.h"

#include "campaign/text.h"
#include "store/configurations.h"
#include "store/provenance.h"

static bool is_spread(struct store *store, const struct job_row *job)
{
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_leased_configurations(store, job->campaign, job->id);
    for (size_t i = 0; i < rows.count; i++)
        if (rows.items[i].state == PROGRESS_OPEN && rule_allocations(rows.items[i].rule) > 1)
            return true;
    return false;
}

/* Without the empty ones. NULL if none is left. */
static const char *joined(struct arena *arena, const char *first, const char *const *more,
                          size_t count)
{
    struct text text = {0};
    if (first && *first)
        text_append(&text, first);
    for (size_t i = 0; i < count; i++)
        if (more[i])
            text_printf(&text, "%s%s", text.length ? "," : "", more[i]);
    return arena_keep(arena, text.data);
}

struct texts avoid_list(struct store *store, struct arena *arena, const struct campaign *campaign,
                        const struct job_row *job)
{
    struct texts unwanted = {0};
    struct slow_node_list slow = {0};
    if (campaign->settings.avoid_slow_nodes)
        slow = store_slow_nodes(store, arena, campaign);
    FOR_EACH (node, slow)
        *APPEND(arena, &unwanted) = node->node;
    struct start_event_list used = store_starts(store, arena, campaign->id, job->group);
    if (used.count && is_spread(store, job))
        FOR_EACH (start, used)
            *APPEND(arena, &unwanted) = joined(arena, NULL, start->nodes.items, start->nodes.count);
    return unwanted;
}

void avoid_nodes(const struct scheduler *scheduler, struct job_row *job, struct texts unwanted)
{
    struct resource_request trial = job->request;
    trial.working_nodes_only = true;
    /* Each trial is a question to the controller: all at first, and then by halves. */
    size_t fits = 0;
    size_t too_many = unwanted.count + 1;
    for (size_t count = too_many - 1; count > fits; count = (fits + too_many) / 2) {
        struct error err;
        trial.exclude = joined(&job->arena, job->request.exclude, unwanted.items, count);
        if (!scheduler->planner->check || scheduler->planner->check(scheduler, &trial, &err) == 0)
            fits = count;
        else if (err.kind == ERROR_INVALID)
            too_many = count;
        else
            break;
    }
    if (fits)
        job->request.exclude = joined(&job->arena, job->request.exclude, unwanted.items, fits);
}
