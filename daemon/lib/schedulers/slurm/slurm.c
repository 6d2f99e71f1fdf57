/* slurm.c - the schedulers `slurm` and `sbatch`, which differ only in their route. */
#include "schedulers/slurm/slurm.h"

#include "campaign/places.h"
#include "campaign/process.h"
#include "schedulers/slurm/options.h"
#include "schedulers/slurm/output.h"
#include "schedulers/slurm/survey.h"

#include <stdlib.h>

enum { MOST_CPUS_PER_NODE = 65533 };

extern const struct scheduler sbatch_scheduler;

static enum fault ask(const struct scheduler *self, struct slurm_call call, struct arena *arena,
                      struct slurm_reply *reply, struct error *err)
{
    struct slurm_exchange exchange = {call, .arena = arena};
    enum fault fault = self == &sbatch_scheduler ? through_commands(&exchange, err)
                                                 : through_libslurm(&exchange, err);
    *reply = exchange.reply;
    return fault;
}

static enum fault tell(const struct scheduler *self, struct slurm_call call, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    return ask(self, call, &arena, &(struct slurm_reply){0}, err);
}

static struct resource_request with_defaults(struct resource_request request)
{
    const char **texts[] = {&request.partition,  &request.account,     &request.qos,
                            &request.constraint, &request.reservation, &request.exclude,
                            &request.base,       &request.script};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = unless_empty(*texts[i]);
    request.nodes = request.nodes ? request.nodes : 1;
    request.cpus_per_node = request.cpus_per_node ? request.cpus_per_node : 1;
    return request;
}

static int refuse_directives(const char *key, const char *script, struct texts options,
                             struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct directive_list directives = sbatch_directives(script, options, &arena);
    FOR_EACH (directive, directives)
        if (directive->refusal)
            return error_set(err, ERROR_INVALID, "slurm.%s: %s", key, directive->refusal);
    return 0;
}

/* What can be refused without a question to the controller. */
static int admit(const struct scheduler *self, const struct resource_request *request,
                 struct error *err)
{
    if (self->for_scripts && (request->script || request->options.count))
        return error_set(err, ERROR_INVALID, "slurm.%s needs `scheduler: %s`",
                         request->script ? "script" : "options", self->for_scripts->name);
    if (refuse_directives("script", request->script, (struct texts){0}, err) < 0 ||
        refuse_directives("options", NULL, request->options, err) < 0)
        return -1;
    /* A larger size would wrap around in Slurm's fields. */
    int cpus = request->cpus_per_node;
    if (request->nodes < 1 || cpus < 1 || cpus > MOST_CPUS_PER_NODE ||
        request->nodes > INT32_MAX / cpus)
        return error_set(err, ERROR_INVALID, "no Slurm job can have %d nodes of %d CPUs",
                         request->nodes, cpus);
    return 0;
}

static bool take_inventory(const struct scheduler *self, const struct resource_request *request,
                           struct arena *arena, struct slurm_reply *reply, struct error *err)
{
    struct slurm_call call = {CALL_INVENTORY, .reservations = request->reservation};
    return ask(self, call, arena, reply, err) == FAULT_NONE;
}

static int survey(const struct scheduler *self, const struct resource_request *given,
                  struct arena *arena, struct site *site, struct error *err)
{
    struct resource_request request = with_defaults(*given);
    AUTO_ARENA struct arena scratch = {0};
    struct slurm_reply reply;
    if (!take_inventory(self, &request, &scratch, &reply, err) ||
        survey_describe(&reply.inventory, &request, site, err) < 0)
        return -1;
    record_keep(site, site, arena);
    return 0;
}

static int check(const struct scheduler *self, const struct resource_request *given,
                 struct error *err)
{
    struct resource_request request = with_defaults(*given);
    AUTO_ARENA struct arena arena = {0};
    struct slurm_reply reply;
    if (admit(self, &request, err) < 0 || !take_inventory(self, &request, &arena, &reply, err) ||
        survey_check(&reply.inventory, &request, err) < 0)
        return -1;
    enum fault fault = tell(self, (struct slurm_call){CALL_TEST, .request = &request}, err);
    return fault == FAULT_NONE || fault == FAULT_NOT_NOW || fault == FAULT_NO_NODES ? 0 : -1;
}

/* Leaves the survey's message, which says more than Slurm's, only if the answer is yes. */
static bool can_never_run(const struct scheduler *self, const struct resource_request *request,
                          struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct slurm_reply reply;
    struct error finding;
    if (!take_inventory(self, request, &arena, &reply, &finding) ||
        survey_check(&reply.inventory, request, &finding) == 0)
        return false;
    *err = finding;
    return true;
}

/* A job that Slurm accepts although it can never start is withdrawn, and counts as refused. */
static enum submit_outcome submit(const struct scheduler *self, const struct job_launch *launch,
                                  char id[JOB_ID_SIZE], struct error *err)
{
    struct resource_request request = with_defaults(*launch->request);
    id[0] = '\0';
    if (admit(self, &request, err) < 0)
        return SUBMIT_REFUSED;
    AUTO_ARENA struct arena arena = {0};
    AUTO_STRINGS struct strings environment = {0};
    slurm_conf_impose(launch->environment, &environment);
    struct slurm_call call = {CALL_SUBMIT,
                              .request = &request,
                              launch->key,
                              launch->name,
                              launch->directory,
                              launch->agent,
                              .environment = texts_of(&environment)};
    struct slurm_reply reply;
    struct error ignored;
    switch (ask(self, call, &arena, &reply, err)) {
    case FAULT_NONE:
        /* If it cannot be withdrawn then it has to be watched like any other. */
        if (reply.blocked && can_never_run(self, &request, err) &&
            tell(self, (struct slurm_call){CALL_KILL, .id = reply.id}, &ignored) == FAULT_NONE)
            return SUBMIT_REFUSED;
        snprintf(id, JOB_ID_SIZE, "%s", reply.id ? reply.id : "");
        return SUBMIT_ACCEPTED;
    case FAULT_NO_NODES:
        can_never_run(self, &request, err);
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

static int query(const struct scheduler *self, struct job_status *jobs, size_t count,
                 struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct slurm_reply reply = {0};
    if (count &&
        ask(self, (struct slurm_call){.call = CALL_LIST}, &arena, &reply, err) != FAULT_NONE)
        return -1;
    queue_match(reply.jobs, jobs, count);
    return 0;
}

static int cancel(const struct scheduler *self, const struct job_status *jobs, size_t count,
                  struct error *err)
{
    /* An id may have gone to another job since, if the controller has crashed. */
    AUTO_FREE struct job_status *found = xcalloc(count, sizeof *found);
    memcpy(found, jobs, count * sizeof *found);
    if (query(self, found, count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        bool there = found[i].presence == PRESENCE_PENDING || found[i].presence == PRESENCE_RUNNING;
        if (found[i].unwanted && there &&
            tell(self, (struct slurm_call){CALL_KILL, .id = found[i].id}, err) != FAULT_NONE)
            return -1;
    }
    return 0;
}

static const struct mishap mishaps[] = {
    /* A site that polls for memory, without cgroups, calls the job FAILED, and tells only its log.
     */
    {"OUT_OF_MEMORY", .log = "Exceeded job memory limit",
     .cause = "it ran out of memory; raise slurm.memory, or use more nodes", .out_of_memory = true},
    {"NODE_FAIL", .cause = "one of its nodes failed", .fails_runs = true},
    {"BOOT_FAIL", .cause = "one of its nodes did not boot"},
    {"PREEMPTED", .cause = "it was pre-empted by another job", .fails_runs = true},
    {"REQUEUED", .cause = "Slurm put it back into the queue", .fails_runs = true},
    {"TIMEOUT", .cause = "Slurm ended it at its time limit"},
    {"DEADLINE", .cause = "it could not have ended by its deadline"},
    {0},
};

static const struct planner_side planner_side = {survey, check, sbatch_directives};
/* The controller serves the whole site, so queries are few. */
static const struct daemon_side daemon_side = {submit,
                                               query,
                                               cancel,
                                               slurm_conf_impose,
                                               .slowest_query = 30,
                                               .mishaps = mishaps,
                                               .completed = "COMPLETED",
                                               .requeued = "REQUEUED"};

SCHEDULER(sbatch) = {
    .name = "sbatch",
    .title = "Slurm",
    .order = 11,
    .allocates = true,
    .launcher = "srun",
    .planner = &planner_side,
    .daemon = &daemon_side,
    .agent = &slurm_agent_side,
};

#define FALLBACK "sbatch-fallback"

/* Slurm's commands can also find a cluster through DNS, or by a path that was built into them.
 * Trying that would take a minute wherever they are merely installed, so it is left to the user. */
static void detect_without_configuration(struct scheduler_choice *choice)
{
    AUTO_FREE char *sbatch = program_find("sbatch", getenv("PATH"), "/");
    if (!sbatch || slurm_conf_chosen())
        return;
    if (getenv("SLURM_CONF_SERVER")) {
        *choice = (struct scheduler_choice){&sbatch_scheduler, .warning = FALLBACK};
        error_record(&choice->note, ERROR_UNAVAILABLE,
                     "jobs go through sbatch, as this cluster has no configuration file for "
                     "libslurm; `scheduler: sbatch` says so outright");
        return;
    }
    choice->warning = "slurm-unused";
    error_record(&choice->note, ERROR_UNAVAILABLE,
                 "runs happen on this machine, as it has %s but no Slurm configuration file; say "
                 "`scheduler: sbatch` if it is a login node, and `scheduler: local` if not",
                 sbatch);
}

static void detect(const struct scheduler *self, struct scheduler_choice *choice)
{
    struct error err;
    if (!slurm_conf_find(&err)) {
        detect_without_configuration(choice);
        return;
    }
    AUTO_FREE char *helper = helper_path("campaign-slurm");
    choice->scheduler =
        helper && tell(self, (struct slurm_call){.call = CALL_HELLO}, &err) == FAULT_NONE
            ? self
            : &sbatch_scheduler;
    /* A build without libslurm is whole: only a helper that is there and fails earns a note. */
    if (helper && choice->scheduler != self) {
        choice->warning = FALLBACK;
        error_record(&choice->note, err.kind, "jobs go through sbatch, because %s", err.message);
    }
}

SCHEDULER(slurm) = {
    .name = "slurm",
    .title = "Slurm",
    .order = 10,
    .allocates = true,
    .launcher = "srun",
    .for_scripts = &sbatch_scheduler,
    .planner = &planner_side,
    .daemon = &daemon_side,
    .agent = &slurm_agent_side,
    .detect = detect,
    .examine = slurm_examine,
};
