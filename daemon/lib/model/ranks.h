/* ranks.h - what is recorded on each node about a run's ranks: see docs/job-files.md. */
#pragma once

#include "model/record.h"

enum rank_event_kind { RANK_STARTED, RANK_ENDED, RANK_LAUNCH, RANK_FAILURE, RANK_UNKNOWN };
ENUM_NAMES(rank_event_kind, RANK_UNKNOWN, "started", "ended", "launch", "failure");

#define RANK_HEAD(F)                                                                               \
    F(ENUM(rank_event_kind), event, REQUIRED)                                                      \
    F(INT, run, REQUIRED, "Counts the job's launches.")                                            \
    F(INT, launch, DEFAULTED, "Tells apart the launchers that a command starts itself; else 0.")   \
    F(INT, rank, DEFAULTED)                                                                        \
    F(INT, process, DEFAULTED)
RECORD(rank_head, RANK_HEAD);

#define RANK_START(F)                                                                              \
    F(INLINE(rank_head), head, REQUIRED)                                                           \
    F(INT, size, DEFAULTED, "Of its world; 0 if the launcher does not say.")
RECORD(rank_start, RANK_START);

#define RESOURCE_USAGE(F)                                                                          \
    F(NUMBER, cpu_time, REQUIRED)                                                                  \
    F(NUMBER, max_rss, REQUIRED, "In bytes.")                                                      \
    F(INT64, context_switches, REQUIRED)                                                           \
    F(INT64, preemptions, DEFAULTED)                                                               \
    F(INT64, page_faults, REQUIRED)
RECORD(resource_usage, RESOURCE_USAGE);

#define RANK_GPUS(F)                                                                               \
    F(TEXT, devices, NULLABLE, .key = "gpus")                                                      \
    F(TEXT, scope, NULLABLE, .key = "gpu_scope")
RECORD(rank_gpus, RANK_GPUS);

#define RANK_END(F)                                                                                \
    F(INLINE(rank_head), head, REQUIRED)                                                           \
    F(INT, status, REQUIRED, "As from waitpid.")                                                   \
    F(BOOL, signalled, DEFAULTED, "It was told to end, as after another rank has failed.")         \
    F(BOOL, untimed, DEFAULTED, "It left its work to the background.")                             \
    F(NUMBER, at, REQUIRED)                                                                        \
    F(TEXT, cpus, REQUIRED)                                                                        \
    F(NUMBER, time, REQUIRED)                                                                      \
    F(INLINE(resource_usage), usage, REQUIRED)                                                     \
    F(INLINE(rank_gpus), gpus, OPTIONAL)
RECORD(rank_end, RANK_END);

#define OWN_LAUNCH(F)                                                                              \
    F(INLINE(rank_head), head, REQUIRED)                                                           \
    F(BOOL, wrapped, DEFAULTED)
RECORD(own_launch, OWN_LAUNCH, "A launcher that the command has started itself.");

#define HIDDEN_FAILURE(F)                                                                          \
    F(INLINE(rank_head), head, REQUIRED)                                                           \
    F(INT, status, REQUIRED, "As the shell gives it.")                                             \
    F(TEXT, command, REQUIRED)                                                                     \
    F(TEXT, script, NULLABLE, "Unset for text, as under `bash -c`.")                               \
    F(BOOL, in_pipe, DEFAULTED)                                                                    \
    F(BOOL, cut, DEFAULTED, "Its reader may leave early.")
RECORD(hidden_failure, HIDDEN_FAILURE, "One that a shell may pass over.");

/* `head.event` says which it is. */
union rank_event {
    struct rank_head head;
    struct rank_start started;
    struct rank_end ended;
    struct own_launch launch;
    struct hidden_failure failure;
};

/* By kind. */
extern record_table *const rank_event_records[RANK_UNKNOWN];

/* One line, without its newline. A damaged one is RANK_UNKNOWN. */
union rank_event rank_event_parse(const char *line, size_t length, struct arena *arena);
