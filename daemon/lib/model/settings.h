/* settings.h - what holds for a whole campaign. It is stored with it. */
#pragma once

#include "model/goal.h"
#include "model/request.h"
#include "model/spec.h"

enum scaling_kind { SCALING_STRONG, SCALING_WEAK, SCALING_NONE, SCALING_KIND_COUNT };
ENUM_NAMES(scaling_kind, SCALING_KIND_COUNT, "strong", "weak", "none");

enum scaling_over { OVER_CORES, OVER_RANKS, OVER_NODES, OVER_THREADS, OVER_GPUS, OVER_COUNT };
ENUM_NAMES(scaling_over, OVER_COUNT, "cores", "ranks", "nodes", "threads", "gpus");

/* ONE View's ways to choose a reference. Settings hold only those that need the results. */
enum reference_rule {
    REFERENCE_PLANNED,
    REFERENCE_LOWEST_THREADS,
    REFERENCE_HIGHEST_THREADS,
    REFERENCE_LOWEST_TIME,
    REFERENCE_HIGHEST_TIME,
    REFERENCE_LOWEST_EFFICIENCY,
    REFERENCE_HIGHEST_EFFICIENCY,
    REFERENCE_RULE_COUNT
};
ENUM_NAMES(reference_rule, REFERENCE_RULE_COUNT, NULL, "lowest-threads", "highest-threads",
           "lowest-time", "highest-time", "lowest-efficiency", "highest-efficiency");

enum pack { PACK_SIZE, PACK_SERIES, PACK_COUNT };
ENUM_NAMES(pack, PACK_COUNT, "size", "series");

#define METRIC_TRAITS(F)                                                                           \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXT, unit, NULLABLE)                                                                        \
    F(ENUM(better), better, NULLABLE)                                                              \
    F(BOOL, total, REQUIRED, "It is a rate of the whole job, which should grow with it.")          \
    F(BOOL, total_unsaid, OPTIONAL, "It is a rate, and is only assumed not to be a total.")        \
    F(BOOL, unit_implied, OPTIONAL, "The pattern spells the unit, or the runs have shown it.")     \
    F(BOOL, unit_learnt, OPTIONAL, "The runs have. It is null if they disagree.")                  \
    F(TEXTS, shown_units, OPTIONAL, "The first of each kind that the runs have shown.")            \
    F(BOOL, built_in, REQUIRED)                                                                    \
    F(BOOL, profiled, OPTIONAL, "It is counted in the profiled runs.")                             \
    F(BOOL, is_family, OPTIONAL, "It has no values of its own, but members.")                      \
    F(TEXT, family, OPTIONAL, "The family that it is a member of.")
RECORD(metric_traits, METRIC_TRAITS);

#define PAST_RESULT(F)                                                                             \
    F(TEXT, source, NULLABLE)                                                                      \
    F(NUMBERS, rank_times, REQUIRED, "Each rank's seconds, from rank 0.")                          \
    F(NUMBER, time, NULLABLE, "The longest of them.")                                              \
    F(NUMBER, load_balance, NULLABLE, "Their mean over the longest.")
RECORD(past_result, PAST_RESULT, "A run from another tool's records. It enters no figure.");

#define READING_CHANGE(F)                                                                          \
    F(TEXT, key, REQUIRED)                                                                         \
    F(TEXT, was, NULLABLE)                                                                         \
    F(TEXT, is, NULLABLE)
RECORD(reading_change, READING_CHANGE, "A key of the definition that a reread has changed.");

#define REREAD(F)                                                                                  \
    F(NUMBER, at, REQUIRED)                                                                        \
    F(INT, revision, REQUIRED, "The campaign's from then on.")                                     \
    F(LIST(reading_change), changes, REQUIRED)                                                     \
    F(INT, last_job, REQUIRED, "The last that the campaign had had.")                              \
    F(INT64, runs, REQUIRED, "Those that were read, with the warm-ups.")                           \
    F(INT64, restored, REQUIRED, "Timed runs that had failed, and count now.")                     \
    F(INT64, dropped, REQUIRED, "Those that had counted, and fail now.")
RECORD(reread, REREAD, "One time that a campaign's stored output was read again.");

/* The planner fills each of these from the campaign file's key of the same name. */
#define SETTINGS_KEYS(F)                                                                           \
    F(TEXT, primary, NULLABLE)                                                                     \
    F(TEXT, description, OPTIONAL)                                                                 \
    F(INT, trim, OPTIONAL)                                                                         \
    F(INT, bins, OPTIONAL)                                                                         \
    F(POINTER(past_result), past_result, OPTIONAL)                                                 \
    F(INT, retries, OPTIONAL, .unset = -1)                                                         \
    F(TEXT, notify, OPTIONAL)

/* And these from its keys under `slurm`. */
#define SETTINGS_JOB_KEYS(F)                                                                       \
    F(INT, max_jobs, OPTIONAL)                                                                     \
    F(INT, spread, OPTIONAL)                                                                       \
    F(ENUM(pack), pack, OPTIONAL)                                                                  \
    F(BOOL, avoid_slow_nodes, OPTIONAL)

#define SETTINGS(F)                                                                                \
    SETTINGS_KEYS(F)                                                                               \
    SETTINGS_JOB_KEYS(F)                                                                           \
    F(ENUM(scaling_kind), scaling, REQUIRED)                                                       \
    F(ENUM(scaling_over), over, REQUIRED)                                                          \
    F(ENUM(reference_rule), reference_rule, OPTIONAL)                                              \
    F(NUMBER, budget, NULLABLE, "In core-hours.")                                                  \
    F(INLINE(goal_terms), goal, OPTIONAL)                                                          \
    F(MAP(metric_traits), metrics, REQUIRED)                                                       \
    F(LIST(resource_request), requests, REQUIRED, "What each group of configurations asks for.")   \
    F(LIST(reread), rereads, OPTIONAL, "The last ten, oldest first.")                              \
    F(INT64, against, OPTIONAL, "The campaign that its twins come from.")                          \
    F(TEXTS, left_out, OPTIONAL, "The names of that one's configurations that have no twin.")      \
    F(INTEGERS, batches, OPTIONAL, "The first position of each addition of configurations.")       \
    F(LIST(extension), extensions, OPTIONAL,                                                       \
      "Those of all configurations; later ones get them too.")                                     \
    F(INT64, result_files, OPTIONAL, "How many its specs list, if they do.", .unset = -1)
RECORD(settings, SETTINGS, "What holds for a whole campaign.");
