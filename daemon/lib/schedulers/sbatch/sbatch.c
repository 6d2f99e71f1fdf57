#include "schedulers/sbatch/sbatch.h"

#include "schedulers/job_script.h"
#include "schedulers/queue.h"
#include "schedulers/request.h"
#include "schedulers/sbatch/command.h"
#include "schedulers/sbatch/output.h"
#include "schedulers/sbatch/tool.h"
#include "schedulers/slurm.h"
#include "campaign/files.h"
#include "core/syntax/directives.h"
#include "core/syntax/shell.h"

#include <string.h>
#include <unistd.h>

static enum fault ask(char *const *words, json_object *(*read_output)(const char *),
                      json_object **answer, struct error *err)
{
    AUTO_RESULT struct process_result result = {0};
    enum fault fault = tool_run(&(struct tool_call){.words = words}, &result, err);
    *answer = fault == FAULT_NONE ? read_output(text_string(&result.output)) : NULL;
    return fault;
}

static enum fault take_inventory(bool reservations, json_object **inventory, struct error *err)
{
    static const struct {
        char *subject;
        const char *key;
        json_object *(*read_output)(const char *);
    } parts[] = {{"partition", "partitions", output_partitions},
                 {"node", "nodes", output_nodes},
                 {"reservation", "reservations", output_reservations}};
    AUTO_JSON json_object *whole = json_object_new_object();
    for (size_t i = 0; i < COUNT_OF(parts) - !reservations; i++) {
        char *words[] = {"scontrol", "--all",          "--local", "--oneliner",
                         "show",     parts[i].subject, NULL};
        json_object *list = NULL;
        enum fault fault = ask(words, parts[i].read_output, &list, err);
        if (fault != FAULT_NONE)
            return fault;
        put(whole, parts[i].key, list);
    }
    *inventory = json_object_get(whole);
    return FAULT_NONE;
}

static enum fault list_some(char *selection, json_object **listing, struct error *err)
{
    static char format[] = "--format=" SQUEUE_FORMAT;
    char *words[] = {"squeue",       "--noheader", "--all",   "--local",
                     "--states=all", format,       selection, NULL};
    return ask(words, output_jobs, listing, err);
}

static enum fault list_jobs(json_object **listing, struct error *err)
{
    AUTO_FREE char *user = xformat("--user=%u", getuid());
    return list_some(user, listing, err);
}

static enum fault kill_job(const char *id, struct error *err)
{
    AUTO_RESULT struct process_result result = {0};
    enum fault fault = tool_run(
        &(struct tool_call){.words = (char *[]){"scancel", (char *)id, NULL}}, &result, err);
    const char *errors = text_string(&result.errors);
    return strstr(errors, "already completing") || strstr(errors, "Invalid job id") ? FAULT_NONE
                                                                                    : fault;
}

static enum fault test_job(json_object *request, struct error *err)
{
    struct job_launch launch = {.name = "campaign-check", .directory = "/", .request = request};
    AUTO_COMMAND struct sbatch_command command = sbatch_command(&launch);
    strings_add(&command.words, "--test-only");
    struct tool_call call = {.words = command.words.items,
                             .directory = option(request, "base"),
                             .input = command.header.data,
                             .request = request};
    AUTO_RESULT struct process_result result = {0};
    return tool_run(&call, &result, err);
}

/* sbatch keeps quiet about a job that it has queued beyond its partition's limits. */
static bool is_blocked(const char *id)
{
    struct error ignored;
    AUTO_FREE char *selection = xformat("--jobs=%s", id);
    AUTO_JSON json_object *listing = NULL;
    list_some(selection, &listing, &ignored);
    const char *reason = field_text(list_item(listing, 0), "reason");
    return reason &&
           (string_starts(reason, "Partition") || string_equals(reason, "BadConstraints"));
}

/* sbatch passes on its own environment, so what it must not see is set again by the script. */
static void restore_withheld(char *const *environment, struct text *script)
{
    for (char *const *entry = environment; entry && *entry; entry++) {
        if (!tool_is_steered_by(*entry))
            continue;
        text_append(script, "export ");
        shell_quote(script, *entry);
        text_append_char(script, '\n');
    }
}

/* Before 23.02, a job whose output goes to a missing folder fails without a word. */
static void make_output_folders(const struct directives *directives, const char *base)
{
    static const char *const streams[] = {"output", "error"};
    for (size_t i = 0; i < COUNT_OF(streams) && !directives_find(directives, "chdir"); i++) {
        const char *pattern = directives_value(directives, streams[i]);
        const char *slash = pattern ? strrchr(pattern, '/') : NULL;
        if (!slash || pattern + strcspn(pattern, "%\\") < slash)
            continue;
        struct error ignored;
        AUTO_FREE char *folder = xstrndup(pattern, (size_t)(slash - pattern));
        AUTO_FREE char *path = path_join(base, folder);
        directory_create(path, &ignored);
    }
}

/* sbatch was stopped as it paused between attempts, but may have got in one more. */
static enum fault look_for_late_arrival(const char *key, char id[JOB_ID_SIZE], struct error *err)
{
    AUTO_JSON json_object *listing = NULL;
    struct job_status status = {.key = key};
    if (list_jobs(&listing, err) != FAULT_NONE)
        return FAULT_UNCERTAIN;
    queue_match(listing, &status, 1);
    memcpy(id, status.id, JOB_ID_SIZE);
    return status.presence == PRESENCE_ABSENT ? FAULT_NOT_NOW : FAULT_NONE;
}

static enum fault submit_job(const struct job_launch *launch, char id[JOB_ID_SIZE], bool *blocked,
                             struct error *err)
{
    AUTO_COMMAND struct sbatch_command command = sbatch_command(launch);
    restore_withheld(launch->environment, &command.header);
    AUTO_FREE char *script =
        job_script_write(launch, command.header.data, JOB_SCRIPT_IN_SLURM, err);
    if (!script)
        return FAULT_UNREACHABLE;
    strings_add_all(&command.words, (char *[]){"--parsable", script, NULL});
    const char *base = option(launch->request, "base");
    struct tool_call call = {.words = command.words.items,
                             .environment =
                                 launch->environment ? launch->environment : (char *[]){NULL},
                             .directory = base ? base : launch->directory,
                             .request = launch->request};
    AUTO_DIRECTIVES struct directives scripted = directives_from_script(command.header.data);
    AUTO_DIRECTIVES struct directives options =
        directives_from_words(field(launch->request, "options"));
    make_output_folders(&scripted, call.directory);
    make_output_folders(&options, call.directory);

    AUTO_RESULT struct process_result result = {0};
    enum fault fault = tool_run(&call, &result, err);
    if (fault == FAULT_NOT_NOW && result.timed_out)
        return look_for_late_arrival(launch->key, id, err);
    if (fault != FAULT_NONE)
        return fault;
    if (!output_job_id(text_string(&result.output), id)) {
        error_record(err, ERROR_UNAVAILABLE, "sbatch printed no job id");
        return FAULT_UNCERTAIN;
    }
    *blocked = is_blocked(id);
    return FAULT_NONE;
}

static const struct slurm_route route = {take_inventory, test_job, submit_job, list_jobs, kill_job};

static int admit(json_object *request, struct error *err)
{
    AUTO_DIRECTIVES struct directives script = directives_from_script(option(request, "script"));
    AUTO_DIRECTIVES struct directives options = directives_from_words(field(request, "options"));
    if (directives_refuse(&script, err) < 0)
        return error_prefix(err, "slurm.script");
    return directives_refuse(&options, err) < 0 ? error_prefix(err, "slurm.options") : 0;
}

static int sbatch_describe(json_object *request, struct site *site, struct error *err)
{
    return route_describe(&route, request, site, err);
}

static int sbatch_check(json_object *request, struct error *err)
{
    return admit(request, err) < 0 ? -1 : route_check(&route, request, err);
}

static enum submit_outcome sbatch_submit(const struct job_launch *launch, char id[JOB_ID_SIZE],
                                         struct error *err)
{
    return admit(launch->request, err) < 0 ? SUBMIT_REFUSED : route_submit(&route, launch, id, err);
}

static int sbatch_query(struct job_status *jobs, size_t count, struct error *err)
{
    return route_query(&route, jobs, count, err);
}

static int sbatch_cancel(const struct job_status *jobs, size_t count, struct error *err)
{
    return route_cancel(&route, jobs, count, err);
}

const struct backend sbatch_backend = {
    .name = "sbatch",
    .slowest_query = SLURM_SLOWEST_QUERY,
    .describe = sbatch_describe,
    .check = sbatch_check,
    .submit = sbatch_submit,
    .query = sbatch_query,
    .cancel = sbatch_cancel,
};
