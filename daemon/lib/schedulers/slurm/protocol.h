/* protocol.h - what we ask of Slurm's controller, and what it replies, by either route.
 * campaign-slurm reads one call from its standard input, and writes the reply. */
#pragma once

#include "model/request.h"

#define SLURM_PARTITION(F)                                                                         \
    F(TEXT, name, REQUIRED)                                                                        \
    F(BOOL, is_default, OPTIONAL, .key = "default")                                                \
    F(TEXT, nodes, OPTIONAL)                                                                       \
    F(NUMBER, max_time, OPTIONAL, "Seconds.")                                                      \
    F(INT64, min_nodes, OPTIONAL)                                                                  \
    F(INT64, max_nodes, OPTIONAL, .unset = INT64_MAX)                                              \
    F(INT64, max_cpus_per_node, OPTIONAL)
RECORD(slurm_partition, SLURM_PARTITION);

#define SLURM_NODE(F)                                                                              \
    F(TEXT, name, NULLABLE, "None if the node is hidden from us.")                                 \
    F(INT, cpus, REQUIRED)                                                                         \
    F(INT, cores, OPTIONAL)                                                                        \
    F(INT, system_cores, OPTIONAL)                                                                 \
    F(INT64, memory, OPTIONAL, "MiB.")                                                             \
    F(INT64, system_memory, OPTIONAL)                                                              \
    F(TEXT, features, OPTIONAL)                                                                    \
    F(TEXT, gres, OPTIONAL)                                                                        \
    F(BOOL, out_of_service, OPTIONAL, "Down, drained, silent or in maintenance.")                  \
    F(BOOL, reserved, OPTIONAL, "At present.")
RECORD(slurm_node, SLURM_NODE);

#define SLURM_RESERVATION(F)                                                                       \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXT, partition, OPTIONAL)                                                                   \
    F(TEXT, nodes, OPTIONAL, "None if its jobs may use any.")
RECORD(slurm_reservation, SLURM_RESERVATION);

#define SLURM_INVENTORY(F)                                                                         \
    F(LIST(slurm_partition), partitions, OPTIONAL)                                                 \
    F(LIST(slurm_node), nodes, OPTIONAL)                                                           \
    F(LIST(slurm_reservation), reservations, OPTIONAL)
RECORD(slurm_inventory, SLURM_INVENTORY);

#define SLURM_JOB(F)                                                                               \
    F(TEXT, key, NULLABLE)                                                                         \
    F(TEXT, id, REQUIRED)                                                                          \
    F(TEXT, state, REQUIRED, "As squeue prints it.")                                               \
    F(TEXT, reason, NULLABLE)                                                                      \
    F(NUMBER, start, NULLABLE, "Unix time.")
RECORD(slurm_job, SLURM_JOB);

enum fault {
    FAULT_NONE,
    FAULT_REFUSED,     /* Slurm said no, and will again */
    FAULT_NOT_NOW,     /* Slurm said no, for a reason that passes */
    FAULT_LIMIT,       /* one of those two: only the remarks on standard error tell which */
    FAULT_NO_NODES,    /* a refusal both of what no node has and of what nodes that are down have */
    FAULT_UNREACHABLE, /* Slurm did not get the call */
    FAULT_UNCERTAIN,   /* Slurm may have acted on it */
    FAULT_COUNT,
};
extern const char *const fault_names[FAULT_COUNT];

enum call { CALL_HELLO, CALL_INVENTORY, CALL_TEST, CALL_SUBMIT, CALL_LIST, CALL_KILL, CALL_COUNT };
extern const char *const call_names[CALL_COUNT];

#define SLURM_CALL(F)                                                                              \
    F(ENUM(call), call, REQUIRED,                                                                  \
      "Hello only starts libslurm. A test asks whether accounts, limits and filters let a job "    \
      "in.")                                                                                       \
    F(BOOL, reservations, OPTIONAL, "Whether the inventory is to have them.")                      \
    F(POINTER(resource_request), request, OPTIONAL, "With its sizes, and no empty text.")          \
    F(TEXT, key, OPTIONAL, "This and the next four are to submit: see struct job_launch.")         \
    F(TEXT, name, OPTIONAL)                                                                        \
    F(TEXT, directory, OPTIONAL)                                                                   \
    F(TEXT, agent, OPTIONAL)                                                                       \
    F(TEXTS, environment, OPTIONAL, "It may hold secrets, which no reply repeats.")                \
    F(TEXT, id, OPTIONAL, "To kill: safe only if it was seen a moment ago.")
RECORD(slurm_call, SLURM_CALL);

#define SLURM_REPLY(F)                                                                             \
    F(ENUM(fault), fault, OPTIONAL)                                                                \
    F(TEXT, message, OPTIONAL, "With a fault.")                                                    \
    F(INLINE(slurm_inventory), inventory, OPTIONAL)                                                \
    F(TEXT, id, OPTIONAL, "Of the job that was submitted.")                                        \
    F(BOOL, blocked, OPTIONAL, "It is queued but cannot start: for now, or for ever.")             \
    F(LIST(slurm_job), jobs, OPTIONAL, "The user's.")
RECORD(slurm_reply, SLURM_REPLY);

struct slurm_exchange {
    struct slurm_call call;
    struct slurm_reply reply; /* starts as {0} */
    struct arena *arena;
};
typedef enum fault slurm_answer(struct slurm_exchange *exchange, struct error *err);

/* Slurm writes none as an empty text, or as no text: this gives NULL for both. */
static inline const char *unless_empty(const char *text)
{
    return text && *text ? text : NULL;
}

/* The request's text of the same name as this key of the campaign file and option of sbatch. */
const char *request_text(const struct resource_request *request, const char *key);
/* The time limit, rounded up as Slurm would; 0 for none. */
int request_minutes(const struct resource_request *request);

enum error_kind fault_error_kind(enum fault fault);
/* Which of its two meanings FAULT_LIMIT has. */
enum fault fault_judge_limit(const char *remarks);

/* The row of verdicts.h whose words are in `text`, or -1. */
int fault_find(const char *text);
/* Gives the row's fault, or `otherwise` for -1. The message quotes Slurm's `text`, and names the
 * campaign file's key at fault, with its value in `request`, which may be NULL. */
enum fault fault_explain(int row, enum fault otherwise, const char *text,
                         const struct resource_request *request, struct error *err);
