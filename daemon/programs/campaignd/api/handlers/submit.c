/* submit.c - take a submission to the planner, and its plan to the engine. */
#include "api/handlers/submit.h"
#include "core/syntax/bridge.h" /* BRIDGE */

#include "api/answers/naming.h"
#include "api/answers/status.h"
#include "api/handlers/handlers.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "campaign/process.h"
#include "core/plan/plan.h"
#include "loop/commands.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/precedents.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Room for a few calls to a controller that is slow to answer. */
enum { PLANNING_SECONDS = 90 };

struct planning {
    const char *planner;
    json_object *submission;
    json_object *plan;    /* NULL on failure */
    char *configurations; /* its lines: see planner/answer.h */
    struct error error;
};

static void planning_free(void *state)
{
    struct planning *planning = state;
    json_object_put(planning->submission);
    json_object_put(planning->plan);
    free(planning->configurations);
    free(planning);
}

json_object *submit_ask_planner(const char *planner, json_object *question, char **lines,
                                struct error *err)
{
    struct process_request call = {
        .argv = (char *[]){(char *)planner, NULL},
        .input = json_dump(question),
        .deadline = PLANNING_SECONDS,
    };
    AUTO_JSON json_object *plan = process_ask(&call, lines, err);
    if (!plan && err->kind == ERROR_UNAVAILABLE)
        error_set(err, ERROR_UNAVAILABLE,
                  "planning took more than the limit of %d s; Slurm, or the file system that the "
                  "campaign is on, is not answering",
                  PLANNING_SECONDS);
    if (!plan)
        return NULL;
    if (!field(plan, "error"))
        return json_object_get(plan);
    int64_t kind = field_int(plan, "kind", ERROR_SYSTEM);
    error_set(err, kind == ERROR_INVALID || kind == ERROR_UNAVAILABLE ? kind : ERROR_SYSTEM, "%s",
              field_text(plan, "error"));
    return NULL;
}

static void run_planner(void *state)
{
    struct planning *planning = state;
    planning->plan = submit_ask_planner(planning->planner, planning->submission,
                                        &planning->configurations, &planning->error);
}

static void warn_of_others(const struct engine *engine, json_object *plan)
{
    AUTO_ARENA struct arena arena = {0};
    struct result_file_list files = {0};
    json_object_object_foreach (field(plan, "result_files"), path, is_read)
        *APPEND(&arena, &files) = (struct result_file){path, json_object_get_boolean(is_read)};
    AUTO_FREE char *clash = locks_describe_clash(&engine->locks, files);
    if (clash)
        warning_add(field(plan, "warnings"), "shared-file", "%s", clash);
    json_object_object_del(plan, "result_files");
}

static void complete_dry_run(struct request *request, const struct planning *planning)
{
    warn_of_others(request->engine, planning->plan);
    AUTO_ARENA struct arena arena = {0}; /* BRIDGE */
    struct dry_run typed;
    record_decode(dry_run, &typed, planning->plan, &arena, &(struct error){0});
    estimate_add(&arena, &typed, planning->configurations,
                 store_precedents(request->store, &arena, typed.experiment));
    AUTO_JSON json_object *completed = record_encode(dry_run, &typed);
    put_from(planning->plan, "estimate", completed);
    put_from(planning->plan, "warnings", completed);
    json_object *entries = field(planning->plan, "configurations");
    for (const char *rest = planning->configurations; *rest;) {
        AUTO_FREE char *line = string_next_line(&rest);
        list_add(entries, json_verbatim(line));
    }
}

static int store_plan(struct request *request, struct error *err)
{
    struct planning *planning = request->state;
    json_object *body = planning->submission;
    if (!planning->plan) {
        *err = planning->error;
        return -1;
    }
    if (field_bool(body, "dry_run") && !field_bool(body, "import"))
        complete_dry_run(request, planning);
    if (field_bool(body, "dry_run"))
        return reply_json(request, MHD_HTTP_OK, json_object_get(planning->plan));
    struct planned_campaign plan; /* BRIDGE */
    struct inheritance inheritance;
    if (record_decode(planned_campaign, &plan, planning->plan, &request->arena, err) < 0 ||
        record_decode(inheritance, &inheritance, body, &request->arena, err) < 0)
        return -1;
    for (size_t i = 0; i < list_length(field(field(planning->plan, "definition"), "tags")); i++)
        *APPEND(&request->arena, &plan.tags) =
            list_text(field(field(planning->plan, "definition"), "tags"), i);
    struct new_campaign submission = {
        .plan = &plan,
        .configurations = planning->configurations,
        .inheritance = inheritance,
        .file = field_text(body, "file"),
        .campaign_directory = field_text(body, "campaign_directory"),
        .idempotency_key = request_header(request, "Idempotency-Key"),
    };
    if (request_leave_store(request, err) < 0)
        return -1;
    int created = commands_submit(request->engine, &submission, &request->campaign_id, err);
    if (created < 0 || request_enter_store(request, err) < 0)
        return -1;
    return reply_status_as(request, created ? MHD_HTTP_CREATED : MHD_HTTP_OK);
}

static int check_types(json_object *body, struct error *err)
{
    static const struct {
        const char *key;
        enum json_type type;
    } types[] = {
        {"source", json_type_string},     {"file", json_type_string},
        {"definition", json_type_object}, {"experiment", json_type_string},
        {"directory", json_type_string},  {"set", json_type_array},
        {"umask", json_type_int},         {"stack_limit", json_type_int},
        {"dry_run", json_type_boolean},   {"program", json_type_string},
        {"against", json_type_string},    {"mode", json_type_string},
        {"map_paths", json_type_array},   {"current_directory", json_type_string},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        json_object *value = field(body, types[i].key);
        if (value && !json_object_is_type(value, types[i].type))
            return error_set(err, ERROR_INVALID, "%s must be a JSON %s", types[i].key,
                             json_type_to_name(types[i].type));
    }
    if (!!field(body, "source") + !!field(body, "definition") + !!field(body, "experiment") != 1)
        return error_set(err, ERROR_INVALID,
                         "a submission needs exactly one of source, definition and experiment");
    return 0;
}

static int recall_experiment(struct store *store, json_object *body, struct error *err)
{
    const char *name = field_text(body, "experiment");
    AUTO_JSON json_object *revisions = json_store_revisions(store, name, true);
    json_object *latest = list_item(revisions, 0);
    if (!latest)
        return error_set(err, ERROR_NOT_FOUND, "there is no experiment named '%.200s'", name);
    put_from(body, "definition", latest);
    put_from(body, "directory", latest);
    put_from(body, "file", latest);
    put_from(body, "files", latest);
    return 0;
}

static int recall_baseline(struct store *store, json_object *body, struct error *err)
{
    int64_t id = 0;
    if (campaign_named(store, field_text(body, "against"), &id, err) < 0) {
        err->kind = ERROR_INVALID;
        return error_prefix(err, "--against");
    }
    AUTO_CAMPAIGN struct campaign baseline = {0};
    if (!store_campaign(store, id, &baseline))
        return error_set(err, ERROR_INVALID, "--against: there is no campaign %lld", (long long)id);
    put(body, "baseline", json_store_baseline(store, id));
    return 0;
}

static json_object *own_environment(void)
{
    json_object *variables = json_object_new_object();
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        AUTO_FREE char *name = equals ? xstrndup(*entry, (size_t)(equals - *entry)) : NULL;
        if (name)
            put_text(variables, name, equals + 1);
    }
    return variables;
}

int submit_settle_environment(json_object *body, struct error *err)
{
    json_object *environment = field(body, "environment");
    if (!environment)
        environment = put(body, "environment", own_environment());
    if (!is_map(environment))
        return error_set(err, ERROR_INVALID, "environment must be a JSON object");
    json_object_object_foreach (environment, name, value) {
        if (!is_text(value))
            return error_set(err, ERROR_INVALID, "environment.%.100s must be a JSON string", name);
    }
    /* The environment is stored, and a token never is. */
    json_object_object_del(environment, "CAMPAIGN_TOKEN");
    return 0;
}

int submit_body(struct request *request, json_object *body, bool import, struct error *err)
{
    if (check_types(body, err) < 0 || submit_settle_environment(body, err) < 0)
        return -1;
    if (import) {
        put_bool(body, "import", true);
        put_bool(body, "dry_run", true);
    }
    if (!field_bool(body, "dry_run"))
        request->campaign_id =
            store_campaign_with_key(request->store, request_header(request, "Idempotency-Key"));
    if (request->campaign_id)
        return request_defer(request, NULL, reply_status);
    if (field(body, "experiment") && recall_experiment(request->store, body, err) < 0)
        return -1;
    if (field(body, "against") && recall_baseline(request->store, body, err) < 0)
        return -1;
    const char *current = field_text(body, "current_directory");
    if (current && *current != '/')
        return error_set(err, ERROR_INVALID, "current_directory must be an absolute path");
    if (!field(body, "directory"))
        put_text(body, "directory", current);
    const char *directory = field_text(body, "directory");
    if (!directory || *directory != '/')
        return error_set(err, ERROR_INVALID,
                         "directory must be the absolute path at which relative ones start");

    AUTO_FREE char *own = field_bool(body, "dry_run")
                              ? xformat("%s/campaigns/NEW", request->engine->work_directory)
                              : commands_new_directory(request->engine);
    AUTO_FREE char *copies = path_join(request->engine->work_directory, COPIES);
    put_text(body, "campaign_directory", own);
    put_text(body, "copies", copies);

    struct planning *planning = xcalloc(1, sizeof *planning);
    planning->planner = request->planner;
    planning->submission = json_object_get(body);
    request->state = planning;
    request->free_state = planning_free;
    return request_defer_planning(request, run_planner, store_plan);
}

static int plan_request(struct request *request, bool import, struct error *err)
{
    static const char *const keys[] = {
        "source",  "file",        "definition", "experiment",        "directory",
        "set",     "environment", "umask",      "stack_limit",       "dry_run",
        "program", "mode",        "map_paths",  "current_directory", "against",
        NULL};
    AUTO_JSON json_object *body = request_object(request, keys, err);
    return body ? submit_body(request, body, import, err) : -1;
}

int post_campaign(struct request *request, struct error *err)
{
    return plan_request(request, false, err);
}

int post_import(struct request *request, struct error *err)
{
    return plan_request(request, true, err);
}
