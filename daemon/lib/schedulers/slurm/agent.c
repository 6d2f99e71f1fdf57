/* agent.c - a Slurm job from within: what it has been given, its steps and its variables. */
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "campaign/places.h"
#include "campaign/process.h"
#include "schedulers/slurm/notation.h"
#include "schedulers/slurm/slurm.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGEST_CONF = 16 * 1024 * 1024 };
/* Slurm itself gives up on a call after twenty. */
enum { CALL_SECONDS = 30 };

/* The first value of a key in slurm.conf, or "". */
static char *configured(const char *conf, const char *key)
{
    FOR_EACH_PART (line, conf, "\n") {
        const char *start = line + strspn(line, " \t");
        if (strncasecmp(start, key, strlen(key)) == 0)
            return xstrndup(start + strlen(key), strcspn(start + strlen(key), " \t\r#(,"));
    }
    return xstrdup("");
}

/* Many clusters are called "cluster" or "linux", so the controller's address is part of the name.
 */
static char *cluster_name(void)
{
    const char *name = getenv("SLURM_CLUSTER_NAME");
    const char *path = getenv("SLURM_CONF");
    AUTO_TEXT struct text conf = {0};
    struct error ignored;
    if (path)
        file_read(path, 0, LARGEST_CONF, &conf, &ignored);
    AUTO_FREE char *host = configured(text_string(&conf), "SlurmctldHost=");
    AUTO_FREE char *port = configured(text_string(&conf), "SlurmctldPort=");
    return xformat("%s%s%s%s%s", name ? name : "unnamed", *host ? " at " : "", host,
                   *host && *port ? ":" : "", *host ? port : "");
}

static struct job_allocation allocation(struct arena *arena)
{
    struct job_allocation given = {.cluster = arena_keep(arena, cluster_name())};
    AUTO_TABLE struct text_set nodes = {0};
    hostlist_expand(getenv("SLURM_JOB_NODELIST"), &nodes);
    FOR_EACH_KEY (node, nodes)
        *APPEND(arena, &given.nodes) = arena_text(arena, node);
    /* As in "16(x2),8". */
    for (char *at = getenv("SLURM_JOB_CPUS_PER_NODE"); at; at = strchr(at, ',')) {
        double each = (double)strtol(at + (*at == ','), &at, 10);
        given.cpus += each * (string_starts(at, "(x") ? (double)strtol(at + 2, &at, 10) : 1);
    }
    return given;
}

static bool describes_job(const char *name, struct named_text_list environment)
{
    /* Outside a job it is the site's choice of plugin; inside, the parent step's. */
    if (string_equals(name, "SLURM_MPI_TYPE"))
        return text_named(environment, "SLURM_JOB_ID");
    return (string_starts(name, "SLURM_") && !string_starts(name, "SLURM_CONF")) ||
           string_starts(name, "SLURMD_") || string_starts(name, "SRUN_");
}

static void offer_slots(int nodes, int ranks_per_node, struct strings *variables)
{
    AUTO_FREE char *slots = xformat("%d(x%d)", ranks_per_node, nodes);
    environment_set(variables, "SLURM_TASKS_PER_NODE", slots);
}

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
        .argv = argv, .environment = plain.items, .deadline = CALL_SECONDS};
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
    AUTO_FREE char *srun = process_identity((int)strtol(colon + 1, NULL, 10));
    return srun && length == strcspn(host, ".") && strncmp(at, host, length) == 0;
}

static int list_steps(const char *job_id, char *const *environment, struct strings *steps,
                      struct error *err)
{
    static const char label[] = "StepId=";
    AUTO_RESULT struct process_result result = {0};
    char *argv[] = {"scontrol", "--oneliner", "show", "step", (char *)job_id, NULL};
    if (call_slurm(argv, environment, &result, err) < 0)
        return -1;
    FOR_EACH_PART (line, result.output.data, "\n") {
        const char *dot = strchr(line, '.');
        if (string_starts(line, label) && dot && isdigit((unsigned char)dot[1]) &&
            !is_attended(line))
            strings_add_owned(steps,
                              xstrndup(line + strlen(label), strcspn(line, " ") - strlen(label)));
    }
    return 0;
}

/* A step's ranks are children of Slurm's daemons, and outlive an srun that is killed. */
static int cancel_steps(const char *job_id, char *const *environment, struct error *err)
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

#define SRUN "srun: error: "

/* Every step needs the controller and all its nodes, and srun gives up on them minutes before Slurm
 * ends the job. */
static const struct outage_sign outages[] = {
    {SRUN "Task launch for", "failed on node", OUTAGE_ALLOCATION},
    {SRUN "Node failure on", "", OUTAGE_ALLOCATION},
    {SRUN "Slurm job", "has expired", OUTAGE_ALLOCATION},
    {SRUN "Unable to", "Invalid job id", OUTAGE_ALLOCATION},
    {SRUN "Unable to", "already completing", OUTAGE_ALLOCATION},
    {SRUN "Unable to create step", "Step limit reached", OUTAGE_ALLOCATION},
    {SRUN "Unable to confirm allocation", "", OUTAGE_PASSING},
    {SRUN "Unable to create step", "contact slurm controller", OUTAGE_PASSING},
    {SRUN "Unable to create step", "Socket timed out", OUTAGE_PASSING},
    {SRUN "Unable to create step", "Zero Bytes", OUTAGE_PASSING},
    {0},
};

const struct agent_side slurm_agent_side = {
    .variables = {[VARIABLE_JOB] = "SLURM_JOB_ID",
                  [VARIABLE_NODE] = "SLURMD_NODENAME",
                  [VARIABLE_RANK] = "SLURM_PROCID",
                  [VARIABLE_WORLD_SIZE] = "SLURM_STEP_NUM_TASKS",
                  [VARIABLE_LOCAL_RANK] = "SLURM_LOCALID"},
    .allocation = allocation,
    .describes_job = describes_job,
    .offer_slots = offer_slots,
    .cancel_steps = cancel_steps,
    .outages = outages,
};
