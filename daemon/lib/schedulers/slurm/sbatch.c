/* sbatch.c - the route through Slurm's commands: sbatch, squeue, scancel and scontrol. */
#include "campaign/files.h"
#include "core/syntax/shell.h"
#include "schedulers/job_script.h"
#include "schedulers/slurm/command.h"
#include "schedulers/slurm/options.h"
#include "schedulers/slurm/output.h"
#include "schedulers/slurm/queue.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/slurm/tool.h"

#include <assert.h>
#include <string.h>
#include <unistd.h>

static enum fault take_inventory(struct slurm_exchange *exchange, struct error *err)
{
    static char *const subjects[] = {"partition", "node", "reservation"};
    for (size_t i = 0; i < COUNT_OF(subjects) - !exchange->call.reservations; i++) {
        char *words[] = {"scontrol", "--all", "--local", "--oneliner", "show", subjects[i], NULL};
        AUTO_RESULT struct process_result result = {0};
        enum fault fault = tool_run(&(struct tool_call){.words = words}, &result, err);
        if (fault != FAULT_NONE)
            return fault;
        output_inventory(text_string(&result.output), exchange->arena, &exchange->reply.inventory);
    }
    return FAULT_NONE;
}

static enum fault list_some(char *selection, struct slurm_exchange *exchange, struct error *err)
{
    static char format[] = "--format=" SQUEUE_FORMAT;
    char *words[] = {"squeue",       "--noheader", "--all",   "--local",
                     "--states=all", format,       selection, NULL};
    AUTO_RESULT struct process_result result = {0};
    enum fault fault = tool_run(&(struct tool_call){.words = words}, &result, err);
    if (fault == FAULT_NONE)
        exchange->reply.jobs = output_jobs(text_string(&result.output), exchange->arena);
    return fault;
}

static enum fault list_jobs(struct slurm_exchange *exchange, struct error *err)
{
    return list_some(arena_format(exchange->arena, "--user=%u", getuid()), exchange, err);
}

static enum fault kill_job(struct slurm_exchange *exchange, struct error *err)
{
    char *words[] = {"scancel", (char *)exchange->call.id, NULL};
    AUTO_RESULT struct process_result result = {0};
    enum fault fault = tool_run(&(struct tool_call){.words = words}, &result, err);
    const char *errors = text_string(&result.errors);
    return strstr(errors, "already completing") || strstr(errors, "Invalid job id") ? FAULT_NONE
                                                                                    : fault;
}

static enum fault test_job(struct slurm_exchange *exchange, struct error *err)
{
    const struct resource_request *request = exchange->call.request;
    struct job_launch launch = {.name = "campaign-check", .directory = "/", .request = request};
    AUTO_COMMAND struct sbatch_command command = sbatch_command(&launch);
    strings_add(&command.words, "--test-only");
    struct tool_call call = {.words = command.words.items,
                             .directory = request->base,
                             .input = command.header.data,
                             .request = request};
    AUTO_RESULT struct process_result result = {0};
    return tool_run(&call, &result, err);
}

/* sbatch keeps quiet about a job that it has queued beyond its partition's limits. */
static bool is_blocked(struct slurm_exchange *exchange)
{
    const struct slurm_reply *reply = &exchange->reply;
    list_some(arena_format(exchange->arena, "--jobs=%s", reply->id), exchange, &(struct error){0});
    const char *reason = reply->jobs.count ? reply->jobs.items[0].reason : NULL;
    return reason &&
           (string_starts(reason, "Partition") || string_equals(reason, "BadConstraints"));
}

/* sbatch passes on its own environment, so what it must not see is set again by the script. */
static void restore_withheld(char *const *environment, struct text *script)
{
    for (char *const *entry = environment; *entry; entry++) {
        if (!tool_is_steered_by(*entry))
            continue;
        text_append(script, "export ");
        shell_quote(script, *entry);
        text_append_char(script, '\n');
    }
}

/* Before 23.02, a job whose output goes to a missing folder fails without a word. */
static void make_output_folders(struct sbatch_options options, const char *base)
{
    static const char *const streams[] = {"output", "error"};
    for (size_t i = 0; i < COUNT_OF(streams) && !last_option(options, "chdir"); i++) {
        const char *pattern = option_value(options, streams[i]);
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
static enum fault look_for_late_arrival(struct slurm_exchange *exchange, struct error *err)
{
    struct job_status status = {.key = exchange->call.key};
    if (list_jobs(exchange, err) != FAULT_NONE)
        return FAULT_UNCERTAIN;
    queue_match(exchange->reply.jobs, &status, 1);
    exchange->reply.id = arena_text(exchange->arena, status.id);
    return status.presence == PRESENCE_ABSENT ? FAULT_NOT_NOW : FAULT_NONE;
}

static enum fault submit_job(struct slurm_exchange *exchange, struct error *err)
{
    const struct slurm_call *given = &exchange->call;
    char *const *environment = (char *const *)given->environment.items;
    const struct job_launch *launch = &(struct job_launch){
        given->key,   given->name,    given->directory,
        given->agent, given->request, environment ? environment : (char *[]){NULL}};
    AUTO_COMMAND struct sbatch_command command = sbatch_command(launch);
    restore_withheld(launch->environment, &command.header);
    AUTO_FREE char *script = job_script_write(launch, command.header.data, ENDS_EVERY_PROCESS, err);
    if (!script)
        return FAULT_UNREACHABLE;
    strings_add_all(&command.words, (char *[]){"--parsable", script, NULL});
    const char *base = launch->request->base;
    struct tool_call call = {.words = command.words.items,
                             .environment = launch->environment,
                             .directory = base ? base : launch->directory,
                             .request = launch->request};
    make_output_folders(options_of_script(command.header.data, exchange->arena), call.directory);
    make_output_folders(options_of_words(launch->request->options, exchange->arena),
                        call.directory);

    AUTO_RESULT struct process_result result = {0};
    enum fault fault = tool_run(&call, &result, err);
    if (fault == FAULT_NOT_NOW && result.timed_out)
        return look_for_late_arrival(exchange, err);
    if (fault != FAULT_NONE)
        return fault;
    exchange->reply.id = output_job_id(text_string(&result.output), exchange->arena);
    if (!exchange->reply.id) {
        error_record(err, ERROR_UNAVAILABLE, "sbatch printed no job id");
        return FAULT_UNCERTAIN;
    }
    exchange->reply.blocked = is_blocked(exchange);
    return FAULT_NONE;
}

enum fault through_commands(struct slurm_exchange *exchange, struct error *err)
{
    static slurm_answer *const answers[CALL_COUNT] = {[CALL_INVENTORY] = take_inventory,
                                                      [CALL_TEST] = test_job,
                                                      [CALL_SUBMIT] = submit_job,
                                                      [CALL_LIST] = list_jobs,
                                                      [CALL_KILL] = kill_job};
    assert(answers[exchange->call.call]);
    return answers[exchange->call.call](exchange, err);
}
