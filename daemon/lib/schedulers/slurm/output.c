#include "schedulers/slurm/output.h"

#include "campaign/table.h"
#include "campaign/units.h"
#include "schedulers/job_script.h"
#include "schedulers/slurm/notation.h"

#include <math.h>
#include <stdlib.h>

enum { ID, STATE, START, REASON, COMMAND, COMMENT, FIELD_COUNT };

struct slurm_job_list output_jobs(const char *output, struct arena *arena)
{
    struct slurm_job_list listing = {0};
    char *rest = arena_text(arena, output);
    for (strsep(&rest, "\036"); rest;) {
        char *line = strsep(&rest, "\036");
        const char *fields[FIELD_COUNT];
        for (int i = 0; i < FIELD_COUNT; i++)
            fields[i] = strsep(&line, "\037");
        if (!line)
            continue;
        int64_t start = 0;
        *APPEND(arena, &listing) = (struct slurm_job){
            .key = queue_key(fields[COMMAND], fields[COMMENT], arena),
            .id = fields[ID],
            .state = fields[STATE],
            .reason = string_equals(fields[REASON], "None") ? NULL : fields[REASON],
            .start = parse_integer(fields[START], &start) ? (double)start : NAN};
    }
    return listing;
}

const char *output_job_id(const char *output, struct arena *arena)
{
    static const char sentence[] = "Submitted batch job "; /* from wrappers that drop --parsable */
    const char *id = NULL;
    FOR_EACH_PART (line, output, "\r\n") {
        bool worded = string_starts(line, sentence);
        line += worded ? strlen(sentence) : 0;
        size_t digits = strspn(line, "0123456789");
        if (digits && (worded || line[digits] == '\0' || line[digits] == ';'))
            id = arena_keep(arena, xstrndup(line, digits));
    }
    return id;
}

/* The first is the true one: free text, such as a node's Reason, comes last. NULL for none. */
static char *value_of(const char *line, const char *name)
{
    AUTO_FREE char *label = xformat(" %s=", name);
    const char *found = strstr(line, label);
    if (!found)
        return NULL;
    found += strlen(label);
    return string_starts(found, "(null)") ? NULL : xstrndup(found, strcspn(found, " "));
}

/* 0 for what is missing or UNLIMITED. */
static int64_t number_of(const char *line, const char *name)
{
    AUTO_FREE char *value = value_of(line, name);
    int64_t number = 0;
    return value && parse_integer(value, &number) ? number : 0;
}

/* The value with which the line starts. */
static const char *name_of(const char *line, struct arena *arena)
{
    const char *name = line + strcspn(line, "=") + 1;
    return arena_keep(arena, xstrndup(name, strcspn(name, " ")));
}

/* From [DAYS-]HH:MM:SS; NAN for UNLIMITED. */
static double seconds_of(const char *time)
{
    const char *dash = time ? strchr(time, '-') : NULL;
    double seconds = 0;
    if (!parse_duration(dash ? dash + 1 : time, &seconds))
        return NAN;
    return seconds + (dash ? strtod(time, NULL) * 24 * 3600 : 0);
}

static struct slurm_partition read_partition(const char *line, struct arena *arena)
{
    int64_t most = number_of(line, "MaxNodes");
    return (struct slurm_partition){.name = name_of(line, arena),
                                    .is_default = strstr(line, " Default=YES"),
                                    .nodes = arena_keep(arena, value_of(line, "Nodes")),
                                    .max_time =
                                        seconds_of(arena_keep(arena, value_of(line, "MaxTime"))),
                                    .min_nodes = number_of(line, "MinNodes"),
                                    .max_nodes = most ? most : INT64_MAX,
                                    .max_cpus_per_node = number_of(line, "MaxCPUsPerNode")};
}

/* From a state such as IDLE+DRAIN. Older releases mark a silent node with a star. */
static bool is_out_of_service(const char *state)
{
    static const char *const signs[] = {"DRAIN", "FAIL", "FUTURE", "MAINT", "NOT_RESPONDING", "*"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(state, signs[i]))
            return true;
    /* POWERED_DOWN is no fault: a job wakes the node. */
    return string_starts(state, "DOWN");
}

static struct slurm_node read_node(const char *line, struct arena *arena)
{
    AUTO_FREE char *state = value_of(line, "State");
    return (struct slurm_node){
        .name = name_of(line, arena),
        .cpus = (int)number_of(line, "CPUTot"),
        .cores = (int)(number_of(line, "Sockets") * number_of(line, "CoresPerSocket")),
        .system_cores = (int)number_of(line, "CoreSpecCount"),
        .memory = number_of(line, "RealMemory"),
        .system_memory = number_of(line, "MemSpecLimit"),
        .features = arena_keep(arena, value_of(line, "AvailableFeatures")),
        .gres = arena_keep(arena, value_of(line, "Gres")),
        .out_of_service = state && is_out_of_service(state),
        .reserved = state && strstr(state, "RESERVED")};
}

static struct slurm_reservation read_reservation(const char *line, struct arena *arena)
{
    AUTO_FREE char *flags = value_of(line, "Flags");
    bool any_node = comma_list_has(flags, "FLEX") || comma_list_has(flags, "ANY_NODES");
    return (struct slurm_reservation){
        .name = name_of(line, arena),
        .partition = arena_keep(arena, value_of(line, "PartitionName")),
        .nodes = any_node ? NULL : arena_keep(arena, value_of(line, "Nodes"))};
}

void output_inventory(const char *output, struct arena *arena, struct slurm_inventory *inventory)
{
    FOR_EACH_PART (line, output, "\n") {
        if (string_starts(line, "PartitionName="))
            *APPEND(arena, &inventory->partitions) = read_partition(line, arena);
        else if (string_starts(line, "NodeName="))
            *APPEND(arena, &inventory->nodes) = read_node(line, arena);
        else if (string_starts(line, "ReservationName="))
            *APPEND(arena, &inventory->reservations) = read_reservation(line, arena);
    }
}

/* ---- Our jobs in the queue ---- */

const char *queue_key(const char *command, const char *comment, struct arena *arena)
{
    /* Some releases show the script's arguments after its path. */
    const char *end = command ? strstr(command, JOB_SCRIPT_SUFFIX) : NULL;
    while (end && end[strlen(JOB_SCRIPT_SUFFIX)] != ' ' && end[strlen(JOB_SCRIPT_SUFFIX)] != '\0')
        end = strstr(end + 1, JOB_SCRIPT_SUFFIX);
    if (!end)
        return arena_text(arena, comment);
    const char *start = end;
    while (start > command && start[-1] != '/')
        start--;
    return arena_format(arena, "%.*s", (int)(end - start), start);
}

/* Slurm itself counts every base state after SUSPENDED as final, so a new one is too. */
static enum job_presence presence_of(const char *state)
{
    static const char pending[] = "PENDING CONFIGURING EXPEDITING POWER_UP_NODE REQUEUED "
                                  "REQUEUE_FED REQUEUE_HOLD RESV_DEL_HOLD SPECIAL_EXIT";
    static const char running[] =
        "RUNNING COMPLETING RESIZING SIGNALING STAGE_OUT STOPPED SUSPENDED";
    if (string_is_listed(state, strlen(state), pending))
        return PRESENCE_PENDING;
    return string_is_listed(state, strlen(state), running) ? PRESENCE_RUNNING : PRESENCE_ENDED;
}

static void adopt(struct job_status *job, const struct slurm_job *listed)
{
    job->presence = listed ? presence_of(listed->state) : PRESENCE_ABSENT;
    bool pending = job->presence == PRESENCE_PENDING;
    job->cancelled = listed && string_equals(listed->state, "CANCELLED");
    job->expected_start = listed && pending ? listed->start : NAN;
    snprintf(job->state, sizeof job->state, "%s", listed ? listed->state : "");
    snprintf(job->reason, sizeof job->reason, "%s",
             listed && pending && listed->reason ? listed->reason : "");
    if (listed)
        snprintf(job->id, sizeof job->id, "%s", listed->id);
}

static int liveliness(const struct slurm_job *listed)
{
    static const int order[] = {
        [PRESENCE_PENDING] = 1, [PRESENCE_RUNNING] = 2, [PRESENCE_ENDED] = 0};
    return order[presence_of(listed->state)];
}

void queue_match(struct slurm_job_list listing, struct job_status *jobs, size_t count)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_TABLE TABLE_OF(jobs_by_key, struct slurm_job_list) by_key = {0};
    FOR_EACH (listed, listing)
        if (listed->key)
            *APPEND(&arena, TABLE_PUT(&by_key, listed->key)) = *listed;
    for (struct job_status *job = jobs; job < jobs + count; job++) {
        const struct slurm_job *best = NULL;
        const struct slurm_job_list *namesakes = TABLE_PUT(&by_key, job->key);
        FOR_EACH (listed, *namesakes)
            if ((!job->id[0] || string_equals(job->id, listed->id)) &&
                (!best || liveliness(listed) > liveliness(best)))
                best = listed;
        adopt(job, best);
    }
}
