/* campaign-slurm - the only program that links libslurm. It answers one call of
 * schedulers/slurm/protocol.h and exits, unless libslurm has exited for it. */
#include "campaign/files.h"
#include "schedulers/job_script.h"
#include "schedulers/slurm/options.h"
#include "schedulers/slurm/output.h"
#include "schedulers/slurm/protocol.h"
#include "schedulers/slurm/slurm.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Codes from here up to the first of slurmd's are the controller's considered answers. */
enum { FIRST_ANSWER = ESLURM_INVALID_PARTITION_NAME, FIRST_NODE_ERROR = 4000 };

static const int codes[] = {
#define VERDICT(code, words, fault, key, advice) code,
#include "schedulers/slurm/verdicts.h"
};

static enum fault fault_from_code(int code, const struct resource_request *request,
                                  struct error *err)
{
    int row = (int)COUNT_OF(codes) - 1;
    while (row >= 0 && codes[row] != code)
        row--;
    bool answered = code >= FIRST_ANSWER && code < FIRST_NODE_ERROR;
    return fault_explain(row, answered ? FAULT_REFUSED : FAULT_UNCERTAIN, slurm_strerror(code),
                         request, err);
}

/* ---- Partitions, nodes and reservations ---- */

/* SHOW_ALL takes in hidden partitions; SHOW_LOCAL saves a question about federations. */
enum { SHOWN = SHOW_ALL | SHOW_LOCAL };

/* Each message is kept until the process ends, since the reply borrows its texts. */
static bool load_partitions(struct slurm_partition_list *list, struct arena *arena)
{
    static partition_info_msg_t *message;
    if (slurm_load_partitions(0, &message, SHOWN) != SLURM_SUCCESS || !message)
        return false;
    for (uint32_t i = 0; i < message->record_count; i++) {
        const partition_info_t *partition = &message->partition_array[i];
        *APPEND(arena, list) = (struct slurm_partition){
            .name = partition->name,
            .is_default = partition->flags & PART_FLAG_DEFAULT,
            .nodes = partition->nodes,
            .max_time = partition->max_time < NO_VAL ? partition->max_time * 60.0 : NAN,
            .min_nodes = partition->min_nodes,
            .max_nodes = partition->max_nodes,
            .max_cpus_per_node = partition->max_cpus_per_node};
    }
    return true;
}

static bool is_out_of_service(uint32_t state)
{
    uint32_t base = state & NODE_STATE_BASE;
    return base == NODE_STATE_DOWN || base == NODE_STATE_FUTURE ||
           state & (NODE_STATE_DRAIN | NODE_STATE_FAIL | NODE_STATE_NO_RESPOND | NODE_STATE_MAINT);
}

static bool load_nodes(struct slurm_node_list *list, struct arena *arena)
{
    static node_info_msg_t *message;
    if (slurm_load_node(0, &message, SHOWN) != SLURM_SUCCESS || !message)
        return false;
    for (uint32_t i = 0; i < message->record_count; i++) {
        const node_info_t *node = &message->node_array[i];
        *APPEND(arena, list) =
            (struct slurm_node){.name = node->name,
                                .cpus = node->cpus,
                                .cores = node->sockets * node->cores,
                                .system_cores = node->core_spec_cnt,
                                .memory = (int64_t)node->real_memory,
                                .system_memory = (int64_t)node->mem_spec_limit,
                                .features = node->features,
                                .gres = node->gres,
                                .out_of_service = is_out_of_service(node->node_state),
                                .reserved = node->node_state & NODE_STATE_RES};
    }
    return true;
}

static bool load_reservations(struct slurm_reservation_list *list, struct arena *arena)
{
    static reserve_info_msg_t *message;
    if (slurm_load_reservations(0, &message) != SLURM_SUCCESS || !message)
        return false;
    for (uint32_t i = 0; i < message->record_count; i++) {
        const reserve_info_t *reservation = &message->reservation_array[i];
        bool any_node = reservation->flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES);
        *APPEND(arena, list) = (struct slurm_reservation){reservation->name, reservation->partition,
                                                          any_node ? NULL : reservation->node_list};
    }
    return true;
}

static enum fault take_inventory(struct slurm_exchange *exchange, struct error *err)
{
    struct slurm_inventory *inventory = &exchange->reply.inventory;
    struct arena *arena = exchange->arena;
    if (!load_partitions(&inventory->partitions, arena) || !load_nodes(&inventory->nodes, arena) ||
        (exchange->call.reservations && !load_reservations(&inventory->reservations, arena)))
        return fault_from_code(errno, NULL, err);
    return FAULT_NONE;
}

/* ---- The user's jobs ---- */

static const char *const base_states[] = {
    [JOB_PENDING] = "PENDING",     [JOB_RUNNING] = "RUNNING",     [JOB_SUSPENDED] = "SUSPENDED",
    [JOB_COMPLETE] = "COMPLETED",  [JOB_CANCELLED] = "CANCELLED", [JOB_FAILED] = "FAILED",
    [JOB_TIMEOUT] = "TIMEOUT",     [JOB_NODE_FAIL] = "NODE_FAIL", [JOB_PREEMPTED] = "PREEMPTED",
    [JOB_BOOT_FAIL] = "BOOT_FAIL", [JOB_DEADLINE] = "DEADLINE",   [JOB_OOM] = "OUT_OF_MEMORY",
};

static const char *state_word(uint32_t state, struct arena *arena)
{
    uint32_t base = state & JOB_STATE_BASE;
    if (state & JOB_COMPLETING)
        return "COMPLETING";
    if (base == JOB_RUNNING && (state & JOB_CONFIGURING))
        return "CONFIGURING";
    return base < COUNT_OF(base_states) ? base_states[base] : arena_format(arena, "STATE_%u", base);
}

/* The function that names reasons is in no header of 22.05, and has been renamed since. */
static const char *reason_word(const slurm_job_info_t *job)
{
    if (job->state_desc)
        return job->state_desc;
    if (job->state_reason == WAIT_NO_REASON)
        return NULL;
    void *symbol = dlsym(RTLD_DEFAULT, "slurm_job_state_reason_string");
    if (!symbol)
        symbol = dlsym(RTLD_DEFAULT, "slurm_job_reason_string");
    return symbol ? ((const char *(*)(unsigned))symbol)(job->state_reason) : NULL;
}

static struct slurm_job record_of(const slurm_job_info_t *job, struct arena *arena)
{
    return (struct slurm_job){.key = queue_key(job->command, job->comment, arena),
                              .id = arena_format(arena, "%u", job->RECORD_JOB_ID),
                              .state = state_word(job->job_state, arena),
                              .reason = arena_text(arena, reason_word(job)),
                              .start = job->start_time > 0 ? (double)job->start_time : NAN};
}

static enum fault list_jobs(struct slurm_exchange *exchange, struct error *err)
{
    job_info_msg_t *jobs = NULL;
    if (slurm_load_job_user(&jobs, getuid(), SHOWN) != SLURM_SUCCESS || !jobs)
        return fault_from_code(errno, NULL, err);
    for (uint32_t i = 0; i < jobs->record_count; i++)
        *APPEND(exchange->arena, &exchange->reply.jobs) =
            record_of(&jobs->job_array[i], exchange->arena);
    slurm_free_job_info_msg(jobs);
    return FAULT_NONE;
}

/* SIGKILL asks for the usual end: SIGTERM, and SIGKILL after the site's KillWait. Unlike
 * slurm_kill_job, this function has one signature in all releases. */
static enum fault kill_job(struct slurm_exchange *exchange, struct error *err)
{
    if (slurm_kill_job2(exchange->call.id, SIGKILL, 0, NULL) == SLURM_SUCCESS ||
        errno == ESLURM_ALREADY_DONE || errno == ESLURM_INVALID_JOB_ID)
        return FAULT_NONE;
    return fault_from_code(errno, NULL, err);
}

/* ---- Submitting ---- */

/* The paths come as arguments, so they need no quoting. Bash, because dash would drop exported
 * functions, such as `module`, from the environment. */
static char script[] = "#!/bin/bash\nexec \"$1\" job \"$2\"\n";

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 11, 0)
#define GPU_RESOURCE "gres/gpu"
#else
#define GPU_RESOURCE "gres:gpu"
#endif

/* A job is `nodes` times `cpus_per_node` tasks of one CPU, which its steps divide as they like. */
static void set_size(job_desc_msg_t *job, const struct resource_request *request)
{
    job->min_nodes = job->max_nodes = (uint32_t)request->nodes;
    job->num_tasks = job->min_cpus = (uint32_t)(request->nodes * request->cpus_per_node);
    job->ntasks_per_node = job->pn_min_cpus = (uint16_t)request->cpus_per_node;
    job->bitflags |= JOB_NTASKS_SET;
    if (request->one_thread_per_core)
        job->threads_per_core = 1;
    if (request->exclusive == SAID_YES)
        job->shared = JOB_SHARED_NONE;
    if (request->memory >= 0)
        job->pn_min_memory = (uint64_t)request->memory;
    static char gpus[48]; /* this process describes one job */
    if (request->gpus_per_node > 0) {
        snprintf(gpus, sizeof gpus, GPU_RESOURCE ":%d", (int)request->gpus_per_node);
        job->tres_per_node = gpus;
    }
}

static void describe_job(job_desc_msg_t *job, const struct resource_request *request)
{
    slurm_init_job_desc_msg(job);
    job->script = script;
    job->user_id = getuid();
    job->group_id = getgid();
    job->requeue = 0; /* retries are the daemon's */
    job->partition = (char *)request->partition;
    job->account = (char *)request->account;
    job->qos = (char *)request->qos;
    job->features = (char *)request->constraint;
    job->reservation = (char *)request->reservation;
    job->exc_nodes = (char *)request->exclude;
    if (request_minutes(request))
        job->time_limit = (uint32_t)request_minutes(request);
    set_size(job, request);
}

static enum fault test_job(struct slurm_exchange *exchange, struct error *err)
{
    const struct resource_request *request = exchange->call.request;
    job_desc_msg_t job;
    describe_job(&job, request);
    job.name = "campaign-check";
    job.work_dir = "/";
    job.environment = (char *[]){"SLURM_JOB_NAME=campaign-check", NULL};
    job.env_size = 1;
    if (slurm_job_will_run(&job) == SLURM_SUCCESS)
        return FAULT_NONE;
    return fault_from_code(errno, request, err);
}

static enum fault send_job(job_desc_msg_t *job, struct slurm_exchange *exchange, struct error *err)
{
    const struct resource_request *request = exchange->call.request;
    submit_response_msg_t *response = NULL;
    if (slurm_submit_batch_job(job, &response) != SLURM_SUCCESS)
        return fault_from_code(errno, request, err);
    if (!response) {
        error_record(err, ERROR_UNAVAILABLE, "Slurm answered a submission with no job id");
        return FAULT_UNCERTAIN;
    }
    uint32_t number = response->RESPONSE_JOB_ID;
    int code = (int)response->error_code;
    slurm_free_submit_response_response_msg(response);
    if (number == 0 || number == NO_VAL)
        return fault_from_code(code, request, err);

    exchange->reply.id = arena_format(exchange->arena, "%u", number);
    exchange->reply.blocked = code != SLURM_SUCCESS;
    return FAULT_NONE;
}

static enum fault submit_job(struct slurm_exchange *exchange, struct error *err)
{
    const struct slurm_call *call = &exchange->call;
    if (!call->agent || !call->key || !call->name || !call->directory) {
        error_record(err, ERROR_INVALID, "a job needs a key, a name, a directory and an agent");
        return FAULT_REFUSED;
    }
    job_desc_msg_t job;
    describe_job(&job, call->request);
    job.comment = (char *)call->key;
    job.name = (char *)call->name;
    job.work_dir = (char *)call->directory;

    /* With two variables that sbatch would add; Slurm also refuses an empty environment. */
    AUTO_STRINGS struct strings environment = {0};
    strings_add_all(&environment, (char *const *)call->environment.items);
    environment_set(&environment, "SLURM_JOB_NAME", job.name);
    environment_set(&environment, "SLURM_SUBMIT_DIR", job.work_dir);
    AUTO_FREE char *log = slurm_log_pattern(job.work_dir);
    AUTO_FREE char *command = xformat("%s" JOB_SCRIPT_SUFFIX, call->key);
    job.argv = (char *[]){command, (char *)call->agent, job.work_dir, NULL};
    job.argc = 3;
    job.environment = environment.items;
    job.env_size = (uint32_t)environment.count;
    job.std_in = "/dev/null";
    job.std_out = log;
    job.open_mode = OPEN_MODE_APPEND;
    return send_job(&job, exchange, err);
}

/* ---- The exchange ---- */

enum { MOST_CALL_BYTES = 64 * 1024 * 1024 };

static slurm_answer *const answers[CALL_COUNT] = {
    [CALL_INVENTORY] = take_inventory, [CALL_TEST] = test_job, [CALL_SUBMIT] = submit_job,
    [CALL_LIST] = list_jobs,           [CALL_KILL] = kill_job,
};

static enum fault answer(struct slurm_exchange *exchange, struct error *err)
{
    struct slurm_call *call = &exchange->call;
    AUTO_TEXT struct text input = {0};
    if (read_all(STDIN_FILENO, MOST_CALL_BYTES, &input) < 0) {
        error_record_errno(err, "cannot read the call");
        return FAULT_REFUSED;
    }
    if (record_parse(slurm_call, call, input.data, exchange->arena, err) < 0 ||
        (!call->request && (call->call == CALL_TEST || call->call == CALL_SUBMIT))) {
        error_record(err, ERROR_INVALID,
                     "campaign-slurm " CAMPAIGN_VERSION
                     " does not know this call; restart campaignd");
        return FAULT_UNREACHABLE;
    }
    const char *conf = arena_text(exchange->arena, slurm_conf_find(err));
    if (!conf)
        return FAULT_UNREACHABLE;
    /* Plugins look for their own files beside the one that the variable names. */
    setenv("SLURM_CONF", conf, 1);
    slurm_init(conf);
    return call->call == CALL_HELLO ? FAULT_NONE : answers[call->call](exchange, err);
}

int main(int argc, char **argv)
{
    if (argc == 2 && string_equals(argv[1], "--version"))
        return printf("campaign-slurm %s, built for Slurm %d.%02d\n", CAMPAIGN_VERSION,
                      SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER),
                      SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER)) < 0;
    if (argc > 1 || isatty(STDIN_FILENO)) {
        fputs("campaign-slurm is run by campaignd, which sends it a call as JSON.\n", stderr);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    /* Whatever libslurm or a site's plugin prints must not mix with the reply. */
    AUTO_CLOSE int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);

    struct error err;
    AUTO_ARENA struct arena arena = {0};
    struct slurm_exchange exchange = {.arena = &arena};
    exchange.reply.fault = answer(&exchange, &err);
    exchange.reply.message = exchange.reply.fault ? err.message : NULL;
    AUTO_FREE char *line = record_dump(slurm_reply, &exchange.reply);
    return write_all(output, line, strlen(line)) < 0;
}
