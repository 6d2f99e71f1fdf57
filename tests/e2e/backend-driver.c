/* backend-driver - makes one call of scheduler.h for the tests: JSON on standard input, with
 * "scheduler", "call" and the call's arguments, and what came of it on standard output. */
#include "campaign/files.h"
#include "model/codec.h"
#include "model/scheduler.h"

#include <stdio.h>
#include <unistd.h>

static const char *const kinds[] = {"system", "invalid", "not-found", "conflict", "unavailable"};
static const char *const outcomes[] = {"accepted", "refused", "later", "uncertain"};
static const char *const presences[] = {"absent", "pending", "running", "ended"};

static int describe(const struct scheduler *scheduler, const struct resource_request *request,
                    json_object *reply, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct site site;
    if (scheduler->planner->survey(scheduler, request, &arena, &site, err) < 0)
        return -1;
    site.partition = site.partition ? site.partition : "";
    AUTO_JSON json_object *json = record_encode(site, &site);
    json_object_object_foreach (json, key, value)
        put(reply, key, json_object_get(value));
    return 0;
}

static int submit(const struct scheduler *scheduler, const struct resource_request *request,
                  json_object *call, json_object *reply, struct error *err)
{
    AUTO_STRINGS struct strings environment = {0};
    for (size_t i = 0; i < list_length(field(call, "environment")); i++)
        strings_add(&environment, list_text(field(call, "environment"), i));
    struct job_launch launch = {.key = field_text(call, "key"),
                                .name = field_text(call, "name"),
                                .directory = field_text(call, "directory"),
                                .agent = field_text(call, "agent"),
                                .request = request,
                                .environment = environment.items};
    char id[JOB_ID_SIZE] = "";
    enum submit_outcome outcome = scheduler->daemon->submit(scheduler, &launch, id, err);
    put_text(reply, "outcome", outcomes[outcome]);
    put_text(reply, "id", id);
    return outcome == SUBMIT_ACCEPTED ? 0 : -1;
}

static json_object *status_to_json(const struct job_status *job)
{
    json_object *status = json_object_new_object();
    put_text(status, "id", job->id);
    put_text(status, "presence", presences[job->presence]);
    put_bool(status, "cancelled", job->cancelled);
    put_text(status, "state", job->state);
    put_text(status, "reason", job->reason);
    put_number(status, "expected_start", job->expected_start);
    return status;
}

static int cancel(const struct scheduler *scheduler, json_object *call, struct error *err)
{
    struct job_status job = {.key = field_text(call, "key"), .unwanted = true};
    if (field_text(call, "id"))
        snprintf(job.id, sizeof job.id, "%s", field_text(call, "id"));
    return scheduler->daemon->cancel(scheduler, &job, 1, err);
}

static int query(const struct scheduler *scheduler, json_object *call, json_object *reply,
                 struct error *err)
{
    size_t count = list_length(field(call, "jobs"));
    AUTO_FREE struct job_status *jobs = xcalloc(count, sizeof *jobs);
    for (size_t i = 0; i < count; i++) {
        json_object *job = list_item(field(call, "jobs"), i);
        jobs[i].key = field_text(job, "key");
        jobs[i].directory = field_text(job, "directory");
        snprintf(jobs[i].id, sizeof jobs[i].id, "%s", field_text(job, "id"));
    }
    if (scheduler->daemon->query(scheduler, jobs, count, err) < 0)
        return -1;
    json_object *statuses = put(reply, "jobs", json_object_new_array());
    for (size_t i = 0; i < count; i++)
        list_add(statuses, status_to_json(&jobs[i]));
    return 0;
}

static int dispatch(json_object *call, json_object *reply, struct error *err)
{
    const char *name = field_text(call, "call");
    struct scheduler_choice choice = {.scheduler = scheduler_find(field_text(call, "scheduler"))};
    if (string_equals(field_text(call, "scheduler"), "auto"))
        choice = scheduler_choose();
    const struct scheduler *scheduler = choice.scheduler;
    if (!scheduler)
        return error_set(err, ERROR_NOT_FOUND, "no such scheduler");
    AUTO_ARENA struct arena arena = {0};
    struct resource_request request = BLANK(resource_request);
    json_object *given = field(call, "request");
    if (given && record_decode(resource_request, &request, given, &arena, err) < 0)
        return -1;
    request.working_nodes_only = field_bool(given, "working_nodes_only");
    if (string_equals(name, "describe"))
        return describe(scheduler, &request, reply, err);
    if (string_equals(name, "check"))
        return scheduler->planner->check ? scheduler->planner->check(scheduler, &request, err) : 0;
    if (string_equals(name, "submit"))
        return submit(scheduler, &request, call, reply, err);
    if (string_equals(name, "query"))
        return query(scheduler, call, reply, err);
    if (string_equals(name, "cancel"))
        return cancel(scheduler, call, err);
    put_text(reply, "name", scheduler->name);
    put_text(reply, "note", choice.note.message);
    return 0;
}

int main(void)
{
    struct error err;
    AUTO_TEXT struct text input = {0};
    if (read_all(STDIN_FILENO, SIZE_MAX, &input) < 0)
        return 1;
    AUTO_JSON json_object *call = json_parse(input.data, input.length, &err);
    AUTO_JSON json_object *reply = json_object_new_object();
    if (!call || dispatch(call, reply, &err) < 0) {
        put_text(reply, "error", kinds[err.kind]);
        put_text(reply, "message", err.message);
    }
    puts(json_dump(reply));
    return 0;
}
