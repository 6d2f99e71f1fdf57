/* run.h - one run of a configuration: the agent journals it, and the store keeps it. */
#pragma once

#include "model/common.h"
#include "model/rule.h"

#define EXTENT(F)                                                                                  \
    F(INT64, offset, REQUIRED)                                                                     \
    F(INT64, length, REQUIRED, "-1 is all the rest.")
RECORD(extent, EXTENT, "A part of one of a job's logs.", .tuple = true);

/* For `unsure`: any number of them. */
enum { UNSURE_ANYWHERE = -1 };

#define KEPT_TEXT(F)                                                                               \
    F(TEXT, name, REQUIRED, "As a metric's `from` has it, or its wildcard gives it.")              \
    F(RECORD(extent), part, DEFAULTED, "Of the job's log of result files.")                        \
    F(INT64, unsure, OPTIONAL, "The bytes at its start that may be an earlier run's.")             \
    F(INT64, earlier, OPTIONAL, "The bytes at its start that are the file before the run's edit.") \
    F(BOOL, may_be_anew, OPTIONAL, "The run may have read those only for a backup.")               \
    F(BOOL, late, OPTIONAL, "`after_each` wrote it.")                                              \
    F(BOOL, unwritten, OPTIONAL, "The run did not write it.")                                      \
    F(TEXT, fault, OPTIONAL, "Why there is no text.")
RECORD(kept_text, KEPT_TEXT, "What a run wrote to one result file.");

#define KEPT_TEXTS(F) F(LIST(kept_text), list, REQUIRED)
RECORD(kept_texts, KEPT_TEXTS, .bare = true);

#define RUN_UNITS(F) F(MAP(named_text), map, REQUIRED)
RECORD(run_units, RUN_UNITS, .bare = true);

#define RUN_NUMBER(F)                                                                              \
    F(INT, repetition, REQUIRED)                                                                   \
    F(INT, attempt, REQUIRED)
RECORD(run_number, RUN_NUMBER, .tuple = true);

#define RUN_DETAILS(F)                                                                             \
    F(TEXT, command, OPTIONAL)                                                                     \
    F(TEXT, directory, OPTIONAL, "The run's own, unless it was removed.")                          \
    F(TEXT, profiler, OPTIONAL)                                                                    \
    F(INT, signal, OPTIONAL)                                                                       \
    F(INT, exit_status, OPTIONAL, .unset = -1)                                                     \
    F(INTEGERS, statuses, OPTIONAL, "Those that count, of ranks and pipes, if they are others.")   \
    F(INT, planned_ranks, OPTIONAL, "Only if the run does not bear that number out.")              \
    F(INT, ranks, OPTIONAL, "Those that were observed.")                                           \
    F(INT, smallest_launch, OPTIONAL, "Its ranks, if the command made several that differ.")       \
    F(BOOL, futile, OPTIONAL, "Any repetition would fail alike.")                                  \
    F(TEXTS, nodes, OPTIONAL)                                                                      \
    F(TEXTS, cpu_masks, OPTIONAL)                                                                  \
    F(TEXTS, gpus, OPTIONAL)                                                                       \
    F(INT64, context_switches, OPTIONAL, .unset = -1)                                              \
    F(INT64, preemptions, OPTIONAL, "Those of them that it did not ask for.")                      \
    F(INT64, page_faults, OPTIONAL, .unset = -1)                                                   \
    F(POINTER(run_number), ran_as, OPTIONAL, "The daemon's note, once `reread` renumbers it.")     \
    F(NUMBER, profiled_time, OPTIONAL)
RECORD(run_details, RUN_DETAILS);

/* Start one as BLANK(run). */
#define RUN(F)                                                                                     \
    F(INT64, id, INTERNAL) /* the store gives these two */                                         \
    F(INT, job, INTERNAL)                                                                          \
    F(INT, configuration, REQUIRED)                                                                \
    F(ENUM(run_kind), kind, REQUIRED)                                                              \
    F(INT, repetition, DEFAULTED)                                                                  \
    F(INT, attempt, DEFAULTED, .unset = 1)                                                         \
    F(ENUM(run_outcome), outcome, REQUIRED)                                                        \
    F(NUMBER, started, NULLABLE)                                                                   \
    F(MAP(named_number), metrics, DEFAULTED)                                                       \
    F(MAP(named_number), ticks, DEFAULTED, "The metrics' resolutions, unless negligible.")         \
    F(TEXTS, converted, OPTIONAL, "The metrics that are not what their bare digits say.")          \
    F(MAP(named_text), units, OPTIONAL, "Of metrics without one; empty if it has no one name.")    \
    F(TEXTS, literal, OPTIONAL, "The daemon's note of those that release 1.0.0 has read.")         \
    F(RECORD(extent), stdout_part, DEFAULTED, .key = "stdout")                                     \
    F(RECORD(extent), stderr_part, DEFAULTED, .key = "stderr")                                     \
    F(LIST(kept_text), files, OPTIONAL)                                                            \
    F(BOOL, sound, OPTIONAL, "Only its exit status or its reading can have failed it.")            \
    F(TEXT, error, OPTIONAL)                                                                       \
    F(TEXT, identity, OPTIONAL, "Its id.")                                                         \
    F(RECORD(run_details), details, DEFAULTED)
RECORD(run, RUN);

static inline bool run_was_futile(const struct run *run)
{
    return run->details.futile && run->outcome == RUN_FAILED && run->kind != RUN_PROFILED;
}
