#include "schedulers/slurm/tool.h"

#include "schedulers/remarks.h"
#include "schedulers/slurm/conf.h"
#include "schedulers/slurm/slurm.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_NO_DIRECTORY = 125, EXIT_NOT_LOADED = 127, LAST_ERRNO = 133 };

/* What sbatch says of a full queue, before it tries again by itself for two minutes. */
static const char retry_notice[] = "retrying";

bool tool_is_steered_by(const char *entry)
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

enum fault tool_run(const struct tool_call *call, struct process_result *result, struct error *err)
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
