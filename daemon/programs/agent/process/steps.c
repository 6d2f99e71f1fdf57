#include "agent/process/steps.h"

#include "campaign/clock.h"
#include "campaign/places.h"
#include "campaign/process.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Seconds. Slurm itself gives up on a step after a minute, and on a call after twenty seconds. */
#define STEP_PATIENCE 90.0
#define CALL_PATIENCE 30.0
/* The controller serves the whole site, so the questions come ever more slowly. */
#define FIRST_PAUSE 0.1
#define LONGEST_PAUSE 8.0

static int call_slurm(char **argv, char *const *environment, struct process_result *result,
                      struct error *err)
{
    const char *name = argv[0];
    AUTO_FREE char *ours = program_find(name, getenv("PATH"), "/");
    AUTO_FREE char *theirs = program_find(name, environment_get(environment, "PATH"), "/");
    if (!ours && !theirs)
        return error_set(err, ERROR_NOT_FOUND, "%s is not on PATH", name);
    /* A user's own defaults for these commands could hide steps or ask questions. */
    AUTO_STRINGS struct strings plain = {0};
    for (char *const *entry = ours ? environ : environment; *entry; entry++)
        if (!string_starts(*entry, "SCONTROL_") && !string_starts(*entry, "SCANCEL_"))
            strings_add(&plain, *entry);
    argv[0] = ours ? ours : theirs;
    struct process_request request = {
        .argv = argv, .environment = plain.items, .deadline = CALL_PATIENCE};
    int outcome = process_run(&request, result, err);
    argv[0] = (char *)name;
    if (outcome == 0 && !process_succeeded(result))
        return error_set(err, ERROR_UNAVAILABLE, "%s failed: %.*s", name,
                         (int)strcspn(text_string(&result->errors), "\n"),
                         text_string(&result->errors));
    return outcome;
}

/* All that the run started here is dead by now. So a step whose srun lives belongs to `setup` or
 * to the job script. */
static bool is_attended(const char *description)
{
    static const char label[] = " SrunHost:Pid=";
    const char *at = strstr(description, label);
    const char *colon = at ? strchr(at + strlen(label), ':') : NULL;
    if (!colon)
        return false;
    at += strlen(label);
    AUTO_FREE char *host = host_name();
    size_t length = strcspn(at, ".:");
    return length == strcspn(host, ".") && strncmp(at, host, length) == 0 &&
           parent_of((pid_t)strtol(colon + 1, NULL, 10)) != 0;
}

static int list_steps(const char *job_id, char *const *environment, struct strings *steps,
                      struct error *err)
{
    static const char label[] = "StepId=";
    AUTO_RESULT struct process_result result = {0};
    char *argv[] = {"scontrol", "--oneliner", "show", "step", (char *)job_id, NULL};
    if (call_slurm(argv, environment, &result, err) < 0)
        return -1;
    for (char *rest = result.output.data; rest;) {
        const char *line = strsep(&rest, "\n");
        const char *dot = strchr(line, '.');
        if (string_starts(line, label) && dot && isdigit((unsigned char)dot[1]) &&
            !is_attended(line))
            strings_add_owned(steps,
                              xstrndup(line + strlen(label), strcspn(line, " ") - strlen(label)));
    }
    return 0;
}

/* Succeeds only if there was no step to cancel. */
static int cancel_once(const char *job_id, char *const *environment, struct error *err)
{
    AUTO_STRINGS struct strings steps = {0};
    if (list_steps(job_id, environment, &steps, err) < 0)
        return -1;
    if (!steps.count)
        return 0;
    AUTO_STRINGS struct strings argv = {0};
    strings_add_all(&argv, (char *[]){"scancel", "--signal=KILL", NULL});
    strings_add_all(&argv, steps.items);
    AUTO_RESULT struct process_result result = {0};
    if (call_slurm(argv.items, environment, &result, err) < 0)
        return -1;
    return error_set(err, ERROR_UNAVAILABLE, "step %s is still there", steps.items[0]);
}

int steps_cancel(struct supervisor *supervisor, const char *job_id, char *const *environment,
                 struct error *err)
{
    double end = fmin(clock_monotonic() + STEP_PATIENCE, supervisor->deadline);
    double pause = FIRST_PAUSE;
    while (cancel_once(job_id, environment, err) < 0) {
        if (err->kind == ERROR_NOT_FOUND || clock_monotonic() + pause > end)
            return error_prefix(err, "cannot confirm that the ranks of an ended run are gone");
        if (supervisor_signalled(supervisor, pause))
            break;
        pause = fmin(2 * pause, LONGEST_PAUSE);
    }
    return 0;
}
