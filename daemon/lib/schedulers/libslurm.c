#include "schedulers/libslurm.h"

#include "schedulers/request.h"
#include "schedulers/slurm.h"
#include "schedulers/slurm_call.h"
#include "schedulers/slurm_conf.h"

#include <stdio.h>

static json_object *new_call(const char *name)
{
    json_object *call = json_object_new_object();
    put_text(call, "call", name);
    return call;
}

static enum fault call_for_effect(json_object *call, struct error *err)
{
    AUTO_JSON json_object *reply = NULL;
    return slurm_call(call, &reply, err);
}

int libslurm_greet(struct error *err)
{
    AUTO_JSON json_object *call = new_call("hello");
    return call_for_effect(call, err) == FAULT_NONE ? 0 : -1;
}

static enum fault take_inventory(bool reservations, json_object **inventory, struct error *err)
{
    AUTO_JSON json_object *call = new_call("inventory");
    put_bool(call, "reservations", reservations);
    return slurm_call(call, inventory, err);
}

static enum fault test_job(json_object *request, struct error *err)
{
    AUTO_JSON json_object *call = new_call("test");
    put(call, "request", request_copy(request));
    return call_for_effect(call, err);
}

static enum fault submit_job(const struct job_launch *launch, char id[JOB_ID_SIZE], bool *blocked,
                             struct error *err)
{
    AUTO_JSON json_object *call = new_call("submit");
    put(call, "request", request_copy(launch->request));
    put_text(call, "key", launch->key);
    put_text(call, "name", launch->name);
    put_text(call, "directory", launch->directory);
    put_text(call, "agent", launch->agent);
    AUTO_STRINGS struct strings environment = {0};
    slurm_conf_impose(launch->environment, &environment);
    json_object *entries = put(call, "environment", json_object_new_array());
    for (size_t i = 0; i < environment.count; i++)
        list_add(entries, json_object_new_string(environment.items[i]));

    AUTO_JSON json_object *reply = NULL;
    enum fault fault = slurm_call(call, &reply, err);
    snprintf(id, JOB_ID_SIZE, "%s", option(reply, "id") ? option(reply, "id") : "");
    *blocked = field_bool(reply, "blocked");
    return fault;
}

static enum fault list_jobs(json_object **listing, struct error *err)
{
    AUTO_JSON json_object *call = new_call("list");
    AUTO_JSON json_object *reply = NULL;
    enum fault fault = slurm_call(call, &reply, err);
    *listing = json_object_get(field(reply, "jobs"));
    return fault;
}

static enum fault kill_job(const char *id, struct error *err)
{
    AUTO_JSON json_object *call = new_call("kill");
    put_text(call, "id", id);
    return call_for_effect(call, err);
}

static const struct slurm_route route = {take_inventory, test_job, submit_job, list_jobs, kill_job};

static int admit(json_object *request, struct error *err)
{
    if (option(request, "script") || list_length(field(request, "options")))
        return error_set(err, ERROR_INVALID, "slurm.%s needs `scheduler: sbatch`",
                         option(request, "script") ? "script" : "options");
    return 0;
}

static int libslurm_describe(json_object *request, struct site *site, struct error *err)
{
    return route_describe(&route, request, site, err);
}

static int libslurm_check(json_object *request, struct error *err)
{
    return admit(request, err) < 0 ? -1 : route_check(&route, request, err);
}

static enum submit_outcome libslurm_submit(const struct job_launch *launch, char id[JOB_ID_SIZE],
                                           struct error *err)
{
    return admit(launch->request, err) < 0 ? SUBMIT_REFUSED : route_submit(&route, launch, id, err);
}

static int libslurm_query(struct job_status *jobs, size_t count, struct error *err)
{
    return route_query(&route, jobs, count, err);
}

static int libslurm_cancel(const struct job_status *jobs, size_t count, struct error *err)
{
    return route_cancel(&route, jobs, count, err);
}

const struct backend libslurm_backend = {
    .name = "slurm",
    .slowest_query = SLURM_SLOWEST_QUERY,
    .describe = libslurm_describe,
    .check = libslurm_check,
    .submit = libslurm_submit,
    .query = libslurm_query,
    .cancel = libslurm_cancel,
};
