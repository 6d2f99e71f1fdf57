/* plan.h - what the daemon asks campaign-plan, and what that answers.
 * An answer is one line. The configurations follow on lines of their own, so that the daemon need
 * not hold them all at once. */
#pragma once

#include "model/identity.h"
#include "model/job_files.h"
#include "model/misses.h"
#include "model/settings.h"

/* A probe takes these too. */
#define SUBMITTER_TERMS(F)                                                                         \
    F(TEXTS, set, OPTIONAL, "Overrides, as KEY=VALUE.")                                            \
    F(MAP(named_text), environment, OPTIONAL,                                                      \
      "The job's; by default the daemon's. It is never served.")                                   \
    F(INT, umask, OPTIONAL, .unset = -1)                                                           \
    F(INT64, stack_limit, OPTIONAL, "Bytes, or -1 for none.", .unset = STACK_UNSAID)
RECORD(probe_body, SUBMITTER_TERMS);

#define SUBMISSION(F)                                                                              \
    F(BYTES, source, OPTIONAL, "The text of a file in any supported format.")                      \
    F(TEXT, file, OPTIONAL,                                                                        \
      "Its name. For RESULT/config/collection.cfg, the rest of that VTune result is read too.")    \
    F(JSON, definition, OPTIONAL, "A campaign file, as an object.")                                \
    F(TEXT, experiment, OPTIONAL, "A stored experiment, whose latest revision runs again.")        \
    F(TEXT, directory, OPTIONAL,                                                                   \
      "The absolute path at which relative ones start. Not needed with experiment.")               \
    SUBMITTER_TERMS(F)                                                                             \
    F(BOOL, dry_run, OPTIONAL, "Reply with the plan, and store nothing.")                          \
    F(BYTES, sample, OPTIONAL, "With dry_run, a program's output to try the metrics on.")          \
    F(TEXT, sample_file, OPTIONAL, "In its place, the absolute path of a large one.")              \
    F(TEXT, program, OPTIONAL, "Takes the place of each command's first word.")                    \
    F(TEXT, mode, OPTIONAL, "Which experiment of a ONE View file.")                                \
    F(TEXTS, map_paths, OPTIONAL, "Prefixes of paths, as OLD=NEW.")                                \
    F(TEXT, current_directory, OPTIONAL,                                                           \
      "As directory, for another tool's file and map_paths. Each is the other's default.")         \
    F(TEXT, against, OPTIONAL, "A campaign, whose program runs beside this one as its baseline.")
RECORD(submission, SUBMISSION, "Has exactly one of source, definition and experiment.");

#define KEYED_SPEC(F)                                                                              \
    F(TEXT, key, REQUIRED)                                                                         \
    F(RECORD(spec), spec, REQUIRED)
RECORD(keyed_spec, KEYED_SPEC, .bare = true);

/* A twin's key is this, and then that of the configuration which it stands against. */
#define BASELINE_KEY_PREFIX "baseline;"

#define BASELINE(F)                                                                                \
    F(INT64, id, REQUIRED)                                                                         \
    F(JSON, definition, OPTIONAL)                                                                  \
    F(MAP(keyed_spec), specs, REQUIRED)                                                            \
    F(MAP(pin), pins, REQUIRED)
RECORD(baseline, BASELINE, "The campaign that --against names.");

#define GROUPED_SPEC(F)                                                                            \
    F(INT, group, REQUIRED)                                                                        \
    F(JSON, spec, REQUIRED, "As it is stored.")
RECORD(grouped_spec, GROUPED_SPEC);

#define REREAD_ORIGIN(F)                                                                           \
    F(JSON, definition, REQUIRED)                                                                  \
    F(JSON, written, OPTIONAL)
RECORD(reread_origin, REREAD_ORIGIN, "A campaign as it is before a reread.");

/* The answer is a planned_campaign, or a planner_failure, unless the question says otherwise. */
#define PLANNER_QUESTION(F)                                                                        \
    F(INLINE(submission), submission, REQUIRED, "Its dry_run asks for a dry_run_answer.")          \
    F(BOOL, import, OPTIONAL, "With dry_run, it asks for an import_reply.")                        \
    F(TEXT, scratch, OPTIONAL, "Where the runs are, if the submission has no directory.")          \
    F(TEXT, campaign_directory, OPTIONAL)                                                          \
    F(TEXT, copies, OPTIONAL, "The directory that holds the copies of pinned files.")              \
    F(MAP(named_text), files, OPTIONAL, "Those of the revision that the definition comes from.")   \
    F(POINTER(baseline), baseline, OPTIONAL)                                                       \
    F(TEXT, scheduler, OPTIONAL, "Of a campaign that exists.")                                     \
    F(LIST(addition), additions, OPTIONAL)                                                         \
    F(TEXTS, further, OPTIONAL, "More of them, as a user writes them: NAME=VALUE,VALUE.")          \
    F(TEXTS, keys, OPTIONAL, "Of the configurations that exist, which keep these positions.")      \
    F(INTEGERS, references, OPTIONAL, "Theirs, by position, which they keep too.")                 \
    F(MAP(named_text), sizes, OPTIONAL, "Those of the first, for a size that is not listed.")      \
    F(INT, builds, OPTIONAL, "How many they have.")                                                \
    F(LIST(grouped_spec), specs, OPTIONAL, "They ask for retaken_pins, with the next two.")        \
    F(POINTER(reread_origin), reread, OPTIONAL, "With specs, it asks for a planned_reread.")       \
    F(LIST(resource_request), requests, OPTIONAL)                                                  \
    F(MAP(pin), pins, OPTIONAL)
RECORD(planner_question, PLANNER_QUESTION);

#define PLANNER_FAILURE(F)                                                                         \
    F(TEXT, error, OPTIONAL, "No other answer has this key.")                                      \
    F(INT, kind, OPTIONAL, "An enum error_kind.")
RECORD(planner_failure, PLANNER_FAILURE);

/* Each configuration has two lines: a planned_configuration, and its spec, to be stored as it is.
 */
#define PLANNED_CAMPAIGN(F)                                                                        \
    F(TEXT, experiment, REQUIRED)                                                                  \
    F(TEXT, scheduler, REQUIRED)                                                                   \
    F(JSON, definition, REQUIRED, "Normalised.")                                                   \
    F(JSON, written, OPTIONAL, "The same before --set and the like.")                              \
    F(MAP(named_text), files, REQUIRED, "The texts of its templates and job scripts, by path.")    \
    F(TEXT, directory, REQUIRED, "Where its relative paths start.")                                \
    F(TEXTS, tags, OPTIONAL)                                                                       \
    F(INT, builds, REQUIRED)                                                                       \
    F(RECORD(settings), settings, REQUIRED)                                                        \
    F(LIST(warning), warnings, REQUIRED)                                                           \
    F(MAP(pin), pins, REQUIRED)                                                                    \
    F(MAP(pin), baseline_pins, NULLABLE)
RECORD(planned_campaign, PLANNED_CAMPAIGN);

#define PLANNED_CONFIGURATION(F)                                                                   \
    F(INLINE(rule), rule, REQUIRED)                                                                \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXT, key, REQUIRED)                                                                         \
    F(INT, profiles, REQUIRED)                                                                     \
    F(INT, group, REQUIRED)                                                                        \
    F(INT, build, REQUIRED)                                                                        \
    F(NUMBER, cores, REQUIRED)                                                                     \
    F(INT, warmups, REQUIRED)                                                                      \
    F(INT, series, REQUIRED)                                                                       \
    F(NUMBER, scale, REQUIRED)                                                                     \
    F(INT, reference, REQUIRED)                                                                    \
    F(INT, ranking, REQUIRED)
RECORD(planned_configuration, PLANNED_CONFIGURATION, "The table `configurations` describes these.");

/* Its log is this path and ".log". The caller frees it. */
#define build_directory(campaign_directory, build)                                                 \
    xformat("%s/builds/%d", campaign_directory, build)

/* ---- Dry runs ---- */

#define DRY_CONFIGURATION(F)                                                                       \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXT, key, REQUIRED, "Stays the same when the sweep grows.")                                 \
    F(TEXT, variant, NULLABLE)                                                                     \
    F(MAP(parameter), parameters, REQUIRED)                                                        \
    F(INT, nodes, REQUIRED)                                                                        \
    F(INT, ranks, REQUIRED)                                                                        \
    F(INT, ranks_per_node, REQUIRED)                                                               \
    F(INT, threads, REQUIRED)                                                                      \
    F(INT, gpus_per_rank, REQUIRED)                                                                \
    F(TEXT, description, NULLABLE)                                                                 \
    F(TEXT, reference, NULLABLE)                                                                   \
    F(RECORD(rule), repetitions, REQUIRED)                                                         \
    F(TEXT, race_name, OPTIONAL, "With goal.per.")                                                 \
    F(RECORD(rule), afresh, OPTIONAL)                                                              \
    F(POINTER(profile_settings), profile, NULLABLE)                                                \
    F(INT, warmup, REQUIRED)                                                                       \
    F(INT, job, REQUIRED)                                                                          \
    F(INLINE(launch_preview), launch, REQUIRED)
RECORD(dry_configuration, DRY_CONFIGURATION);

#define DRY_JOB(F)                                                                                 \
    F(INT, id, REQUIRED)                                                                           \
    F(RECORD(resource_request), request, REQUIRED)                                                 \
    F(NUMBER, cores, REQUIRED)                                                                     \
    F(INT, allocations, REQUIRED, "The least number of such jobs, one after another.")             \
    F(INT, configurations, REQUIRED)
RECORD(dry_job, DRY_JOB);

#define PLANNED_RUNS(F)                                                                            \
    F(INT64, min, REQUIRED)                                                                        \
    F(INT64, max, REQUIRED)                                                                        \
    F(INT64, profiled, OPTIONAL)
RECORD(planned_runs, PLANNED_RUNS);

#define COST_ESTIMATE(F)                                                                           \
    F(NUMBER, core_hours, NULLABLE)                                                                \
    F(NUMBER, max_core_hours, NULLABLE)                                                            \
    F(INT, configurations, REQUIRED, "How many have run before.")                                  \
    F(INT64, campaign, REQUIRED)
RECORD(cost_estimate, COST_ESTIMATE, "From earlier campaigns of the experiment.");

#define DRY_RUN(F)                                                                                 \
    F(TEXT, experiment, REQUIRED)                                                                  \
    F(TEXT, scheduler, REQUIRED)                                                                   \
    F(TEXT, primary, REQUIRED)                                                                     \
    F(ENUM(scaling_kind), scaling, REQUIRED)                                                       \
    F(TEXT, description, NULLABLE)                                                                 \
    F(POINTER(past_result), past_result, NULLABLE)                                                 \
    F(ENUM(goal_kind), goal, NULLABLE)                                                             \
    F(NUMBER, budget, NULLABLE, "Core-hours.")                                                     \
    F(RECORD(planned_runs), runs, REQUIRED)                                                        \
    F(STREAM(dry_configuration), configurations, REQUIRED)                                         \
    F(LIST(dry_job), jobs, REQUIRED)                                                               \
    F(BOOL, runnable, REQUIRED,                                                                    \
      "False if warnings with the code missing say what this machine lacks.")                      \
    F(LIST(warning), warnings, REQUIRED)                                                           \
    F(LIST(sample_reading), sample, OPTIONAL, "One for each set of patterns that variants have.")  \
    F(POINTER(cost_estimate), estimate, NULLABLE)
RECORD(dry_run, DRY_RUN, "What a submission would run.");

/* Each configuration has one line: a dry_configuration. The daemon adds those and the estimate. */
#define DRY_RUN_ANSWER(F)                                                                          \
    F(INLINE(dry_run), plan, REQUIRED)                                                             \
    F(MAP(result_file), result_files, REQUIRED, "Other campaigns may use them.")
RECORD(dry_run_answer, DRY_RUN_ANSWER);

#define PRECEDENT(F)                                                                               \
    F(TEXT, key, REQUIRED)                                                                         \
    F(INT64, campaign, REQUIRED)                                                                   \
    F(NUMBER, seconds, REQUIRED, "Of one run.")                                                    \
    F(NUMBER, runs, NULLABLE, "If those reached an adaptive rule's end.")
RECORD(precedent, PRECEDENT, "A configuration as an earlier campaign of the experiment ran it.");

enum import_format { FORMAT_CAMPAIGN, FORMAT_ONEVIEW, FORMAT_VTUNE, FORMAT_ITC, FORMAT_COUNT };
ENUM_NAMES(import_format, FORMAT_COUNT, "campaign", "oneview", "vtune", "itc");

#define IMPORT_REPLY(F)                                                                            \
    F(ENUM(import_format), format, REQUIRED)                                                       \
    F(TEXT, yaml, REQUIRED, "A campaign file to save in current_directory.")                       \
    F(JSON, definition, REQUIRED)                                                                  \
    F(LIST(warning), warnings, REQUIRED)
RECORD(import_reply, IMPORT_REPLY);
