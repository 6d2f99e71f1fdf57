/* sbatch.c - the route through Slurm's commands: sbatch, squeue, scancel and scontrol. */
#include "campaign/files.h"
#include "campaign/process.h"
#include "core/syntax/shell.h"
#include "schedulers/job_script.h"
#include "schedulers/remarks.h"
#include "schedulers/slurm/options.h"
#include "schedulers/slurm/output.h"
#include "schedulers/slurm/protocol.h"
#include "schedulers/slurm/slurm.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- Running a command, and judging its failure ---- */

struct tool_call {
    char *const *words;       /* the command's name, and its arguments */
    char *const *environment; /* NULL for the daemon's */
    const char *directory;    /* NULL for the daemon's */
    const char *input;
    const struct resource_request *request; /* for messages; may be NULL */
};

enum { EXIT_NO_DIRECTORY = 125, EXIT_NOT_LOADED = 127, LAST_ERRNO = 133 };

/* What sbatch says of a full queue, before it tries again by itself for two minutes. */
static const char retry_notice[] = "retrying";

/* Whether this NAME=VALUE would change what a command does or prints. Commands see none such. */
static bool tool_is_steered_by(const char *entry)
{
    static const char *const prefixes[] = {"SBATCH_", "SQUEUE_", "SCANCEL_", "SCONTROL_", "SLURM_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts(entry, prefixes[i]))
            return !string_starts(entry, "SLURM_CONF");
    return false;
}

static void prepare_environment(const struct tool_call *call, struct strings *environment)
{
    AUTO_STRINGS struct strings all = {0};
    slurm_conf_impose(call->environment ? call->environment : environ, &all);
    for (size_t i = 0; i < all.count; i++)
        if (!tool_is_steered_by(all.items[i]))
            strings_add(environment, all.items[i]);
    if (!call->environment)
        environment_set(environment, "SLURM_TIME_FORMAT", "%s");
}

/* As opposed to the controller's answers, of which every release has new ones. */
static bool is_about_the_connection(const char *verdict)
{
    static const char *const words[] = {"contact slurm controller",
                                        "ocket",
                                        "essage",
                                        "Zero Bytes",
                                        "ommunication",
                                        "uthentication",
                                        "Header lengths",
                                        "credential"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(verdict, words[i]))
            return true;
    for (int code = 1; code <= LAST_ERRNO; code++)
        if (string_equals(verdict, strerror(code)))
            return true;
    return false;
}

/* Takes the line with Slurm's verdict out of `errors`, and returns the verdict; or NULL. */
static char *extract_verdict(char *errors)
{
    static const char *const labels[] = {
        "Batch job submission failed: ",   "allocation failure: ",
        "slurm_load_jobs error: ",         "slurm_load_node error: ",
        "slurm_load_partitions error: ",   "slurm_load_partitions: ",
        "slurm_load_reservations error: ", "Kill job error on job id "};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        char *found = strstr(errors, labels[i]);
        if (!found)
            continue;
        const char *words = found + strlen(labels[i]);
        const char *end = strchrnul(words, '\n');
        char *verdict = xstrndup(words, (size_t)(end - words));
        while (found > errors && found[-1] != '\n')
            found--;
        memmove(found, end, strlen(end) + 1);
        return verdict;
    }
    return NULL;
}

/* sbatch has not asked the controller: it, or a site's filter within it, objects to the options. */
static enum fault explain_own_failure(const char *name, const struct process_result *result,
                                      struct error *err)
{
    const char *errors = text_string(&result->errors);
    AUTO_FREE char *status = process_describe_status(result->status);
    int code = WIFEXITED(result->status) ? WEXITSTATUS(result->status) : -1;
    bool broken = code == EXIT_NOT_LOADED || strstr(errors, "configuration file") ||
                  strstr(errors, "configuration source");
    if (code >= 0 && !broken && string_equals(name, "sbatch")) {
        error_record(err, ERROR_INVALID,
                     code == EXIT_NO_DIRECTORY ? "sbatch cannot start" : "sbatch refuses the job");
        return FAULT_REFUSED;
    }
    error_record(err, ERROR_SYSTEM, "%s ended with %s and no answer", name, status);
    return broken ? FAULT_UNREACHABLE : FAULT_UNCERTAIN;
}

static enum fault explain_failure(const struct tool_call *call, const struct process_result *result,
                                  struct error *err)
{
    AUTO_FREE char *remarks = xstrdup(text_string(&result->errors));
    AUTO_FREE char *verdict = extract_verdict(remarks);
    enum fault fault = FAULT_UNCERTAIN;
    if (verdict)
        fault = fault_explain(fault_find(verdict),
                              is_about_the_connection(verdict) ? FAULT_UNCERTAIN : FAULT_REFUSED,
                              verdict, call->request, err);
    else if (result->timed_out && strstr(remarks, retry_notice))
        fault = fault_explain(-1, FAULT_NOT_NOW, "it takes no more jobs", NULL, err);
    else if (result->timed_out)
        error_record(err, ERROR_UNAVAILABLE, "Slurm does not answer: %s took more than %d s",
                     call->words[0], SLURM_DEADLINE_SECONDS);
    else
        fault = explain_own_failure(call->words[0], result, err);
    if (fault == FAULT_LIMIT) {
        fault = fault_judge_limit(remarks);
        err->kind = fault_error_kind(fault);
    }
    remarks_append(err, remarks);
    return fault;
}

/* Runs one as found on the daemon's PATH. `result` starts as {0}. */
static enum fault tool_run(const struct tool_call *call, struct process_result *result,
                           struct error *err)
{
    /* The commands would wait a minute for a missing file to appear. */
    if (slurm_conf_chosen() && !slurm_conf_find(err))
        return FAULT_UNREACHABLE;
    AUTO_FREE char *program = program_find(call->words[0], getenv("PATH"), "/");
    if (!program) {
        error_record(err, ERROR_INVALID,
                     "%s is not on the daemon's PATH; restart campaignd with Slurm's commands on "
                     "it, or use `scheduler: local`",
                     call->words[0]);
        return FAULT_UNREACHABLE;
    }
    /* posix_spawn cannot change the directory before glibc 2.29. */
    AUTO_STRINGS struct strings argv = {0};
    if (call->directory)
        strings_add_all(&argv, (char *[]){"/usr/bin/env", "-C", (char *)call->directory, NULL});
    strings_add(&argv, program);
    strings_add_all(&argv, call->words + 1);
    AUTO_STRINGS struct strings environment = {0};
    prepare_environment(call, &environment);
    struct process_request request = {
        .argv = argv.items,
        .environment = environment.count ? environment.items : (char *[]){NULL},
        .input = call->input,
        .deadline = SLURM_DEADLINE_SECONDS,
        .give_up_at = string_equals(call->words[0], "sbatch") ? retry_notice : NULL,
    };
    if (process_run(&request, result, err) < 0) {
        err->kind = ERROR_SYSTEM;
        return FAULT_UNREACHABLE;
    }
    return process_succeeded(result) ? FAULT_NONE : explain_failure(call, result, err);
}

/* ---- The calls ---- */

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
