#include "schedulers/slurm.h"

#include "schedulers/queue.h"
#include "schedulers/request.h"
#include "schedulers/survey.h"
#include "campaign/text.h"

#include <string.h>

static json_object *take_inventory(const struct slurm_route *route, json_object *request,
                                   struct error *err)
{
    json_object *inventory = NULL;
    route->inventory(option(request, "reservation") != NULL, &inventory, err);
    return inventory;
}

int route_describe(const struct slurm_route *route, json_object *request, struct site *site,
                   struct error *err)
{
    AUTO_JSON json_object *inventory = take_inventory(route, request, err);
    return inventory ? survey_describe(inventory, request, site, err) : -1;
}

enum prospect { PROSPECT_UNKNOWN, PROSPECT_FITS, PROSPECT_NEVER };

static enum prospect survey(const struct slurm_route *route, json_object *request,
                            struct error *err)
{
    AUTO_JSON json_object *inventory = take_inventory(route, request, err);
    if (!inventory)
        return PROSPECT_UNKNOWN;
    return survey_check(inventory, request, err) < 0 ? PROSPECT_NEVER : PROSPECT_FITS;
}

int route_check(const struct slurm_route *route, json_object *request, struct error *err)
{
    if (request_check_size(request, err) < 0 || survey(route, request, err) != PROSPECT_FITS)
        return -1;
    enum fault fault = route->test(request, err);
    return fault == FAULT_NONE || fault == FAULT_NOT_NOW || fault == FAULT_NO_NODES ? 0 : -1;
}

/* Leaves the survey's message, which says more than Slurm's, only if the answer is yes. */
static bool can_never_run(const struct slurm_route *route, json_object *request, struct error *err)
{
    struct error finding;
    if (survey(route, request, &finding) != PROSPECT_NEVER)
        return false;
    *err = finding;
    return true;
}

enum submit_outcome route_submit(const struct slurm_route *route, const struct job_launch *launch,
                                 char id[JOB_ID_SIZE], struct error *err)
{
    id[0] = '\0';
    if (request_check_size(launch->request, err) < 0)
        return SUBMIT_REFUSED;
    bool blocked = false;
    struct error ignored;
    switch (route->submit(launch, id, &blocked, err)) {
    case FAULT_NONE:
        /* If it cannot be withdrawn then it has to be watched like any other. */
        if (!blocked || !can_never_run(route, launch->request, err) ||
            route->kill(id, &ignored) != FAULT_NONE)
            return SUBMIT_ACCEPTED;
        id[0] = '\0';
        return SUBMIT_REFUSED;
    case FAULT_NO_NODES:
        can_never_run(route, launch->request, err);
        return SUBMIT_REFUSED;
    case FAULT_REFUSED:
        return SUBMIT_REFUSED;
    case FAULT_NOT_NOW:
    case FAULT_UNREACHABLE:
        return SUBMIT_LATER;
    default:
        return SUBMIT_UNCERTAIN;
    }
}

int route_query(const struct slurm_route *route, struct job_status *jobs, size_t count,
                struct error *err)
{
    AUTO_JSON json_object *listing = NULL;
    if (count == 0)
        return 0;
    if (route->list(&listing, err) != FAULT_NONE)
        return -1;
    queue_match(listing, jobs, count);
    return 0;
}

int route_cancel(const struct slurm_route *route, const struct job_status *jobs, size_t count,
                 struct error *err)
{
    /* An id may have gone to another job since, if the controller has crashed. */
    AUTO_FREE struct job_status *found = xcalloc(count, sizeof *found);
    memcpy(found, jobs, count * sizeof *found);
    if (route_query(route, found, count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        bool there = found[i].presence == PRESENCE_PENDING || found[i].presence == PRESENCE_RUNNING;
        if (found[i].unwanted && there && route->kill(found[i].id, err) != FAULT_NONE)
            return -1;
    }
    return 0;
}
