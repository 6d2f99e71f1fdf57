/* status.h - how far a campaign has come, and its jobs and runs, as the API tells them. */
#pragma once

#include "model/figures.h"
#include "model/identity.h"
#include "model/rows.h"
#include "model/settings.h"

#define PROFILING_PROGRESS(F)                                                                      \
    F(INT64, done, REQUIRED)                                                                       \
    F(INT64, expected, REQUIRED)
RECORD(profiling_progress, PROFILING_PROGRESS);

#define CAMPAIGN_PROGRESS(F)                                                                       \
    F(INT64, done, REQUIRED, "Successful timed runs.")                                             \
    F(INT64, expected, REQUIRED,                                                                   \
      "The least that it will end with. It grows when an adaptive configuration passes a look.")   \
    F(INT64, max, REQUIRED)                                                                        \
    F(INT64, failed, REQUIRED)                                                                     \
    F(RECORD(profiling_progress), profiled, REQUIRED)                                              \
    F(NUMBER, time_left, NULLABLE, "For the expected runs, without time in the queue.")
RECORD(campaign_progress, CAMPAIGN_PROGRESS);

#define CORE_HOURS(F)                                                                              \
    F(NUMBER, used, REQUIRED)                                                                      \
    F(NUMBER, expected, NULLABLE)                                                                  \
    F(NUMBER, budget, NULLABLE)
RECORD(core_hours, CORE_HOURS);

#define CAMPAIGN_SUMMARY(F)                                                                        \
    F(INT64, id, REQUIRED)                                                                         \
    F(TEXT, experiment, REQUIRED)                                                                  \
    F(INT, revision, REQUIRED)                                                                     \
    F(ENUM(campaign_state), state, REQUIRED)                                                       \
    F(TEXT, reason, NULLABLE,                                                                      \
      "Why it is waiting, paused or failed. Any further lines give details.")                      \
    F(TEXT, scheduler, REQUIRED)                                                                   \
    F(TEXTS, tags, REQUIRED)                                                                       \
    F(INT64, generation, REQUIRED, "Grows with each change.")                                      \
    F(INT64, seed, REQUIRED)                                                                       \
    F(NUMBER, created, REQUIRED)                                                                   \
    F(NUMBER, started, NULLABLE)                                                                   \
    F(NUMBER, ended, NULLABLE)                                                                     \
    F(TEXT, directory, REQUIRED)                                                                   \
    F(ENUM(goal_kind), goal, NULLABLE)                                                             \
    F(RECORD(campaign_progress), progress, REQUIRED)                                               \
    F(RECORD(core_hours), core_hours, REQUIRED)
RECORD(campaign_summary, CAMPAIGN_SUMMARY);

#define CAMPAIGN_PAGE(F)                                                                           \
    F(STREAM(campaign_summary), campaigns, REQUIRED)                                               \
    NEXT_PAGE(F)
RECORD(campaign_page, CAMPAIGN_PAGE);

#define CURRENT_RUN(F)                                                                             \
    F(TEXT, configuration, NULLABLE)                                                               \
    F(ENUM(run_kind), kind, REQUIRED)                                                              \
    F(INT, repetition, REQUIRED)                                                                   \
    F(NUMBER, started, REQUIRED)
RECORD(current_run, CURRENT_RUN, "The run in progress.");

#define JOB_REPLY(F)                                                                               \
    F(INT, id, REQUIRED)                                                                           \
    F(ENUM(job_state), state, REQUIRED)                                                            \
    F(TEXT, reason, NULLABLE, "Why it is pending, or ended early.")                                \
    F(TEXT, scheduler_id, NULLABLE)                                                                \
    F(RECORD(resource_request), request, REQUIRED)                                                 \
    F(NUMBER, cores, REQUIRED)                                                                     \
    F(NUMBER, created, REQUIRED)                                                                   \
    F(NUMBER, started, NULLABLE)                                                                   \
    F(NUMBER, ended, NULLABLE)                                                                     \
    F(NUMBER, expected_start, NULLABLE)                                                            \
    F(TEXT, directory, REQUIRED)                                                                   \
    F(POINTER(current_run), current, NULLABLE)                                                     \
    F(TEXT, host, NULLABLE)                                                                        \
    F(TEXTS, nodes, NULLABLE)                                                                      \
    F(TEXT, cpu_model, NULLABLE)                                                                   \
    F(TEXT, kernel, NULLABLE)                                                                      \
    F(TEXT, governor, NULLABLE)                                                                    \
    F(LIST(program_hash), programs, REQUIRED)                                                      \
    F(LIST(fingerprint), fingerprints, REQUIRED)
RECORD(job_reply, JOB_REPLY);

#define JOB_PAGE(F)                                                                                \
    F(STREAM(job_reply), jobs, REQUIRED)                                                           \
    NEXT_PAGE(F)
RECORD(job_page, JOB_PAGE);

enum configuration_state {
    CONFIGURATION_WAITING,
    CONFIGURATION_RUNNING,
    CONFIGURATION_DONE,
    CONFIGURATION_FAILED,
    CONFIGURATION_CANCELLED,
    CONFIGURATION_STATE_COUNT,
};
ENUM_NAMES(configuration_state, CONFIGURATION_STATE_COUNT, "waiting", "running", "done", "failed",
           "cancelled");

#define CONFIGURATION_STATUS(F)                                                                    \
    F(ENUM(configuration_state), state, REQUIRED)                                                  \
    F(RECORD(outcomes), runs, REQUIRED)                                                            \
    F(TEXT, error, NULLABLE, "The cause of its latest failure.")                                   \
    F(TEXT, output, NULLABLE, "The end of that failure's error output.")                           \
    F(INT64, failed_run, NULLABLE)
RECORD(configuration_status, CONFIGURATION_STATUS);

#define STATUS_ENTRY(F)                                                                            \
    F(TEXT, name, REQUIRED)                                                                        \
    F(INLINE(configuration_status), status, REQUIRED)                                              \
    F(INT, expected, REQUIRED)                                                                     \
    F(INT, failed_build, NULLABLE)
RECORD(status_entry, STATUS_ENTRY);

#define CAMPAIGN_STATUS(F)                                                                         \
    F(INLINE(campaign_summary), summary, REQUIRED)                                                 \
    F(LIST(warning), warnings, REQUIRED)                                                           \
    F(LIST(reread), rereads, OPTIONAL, "The last ten, oldest first.")                              \
    F(LIST(build_row), builds, REQUIRED)                                                           \
    F(STREAM(status_entry), configurations, REQUIRED)                                              \
    F(LIST(job_reply), jobs, REQUIRED,                                                             \
      "Those that have not ended. A cancelled or paused campaign has some until they stop.")
RECORD(campaign_status, CAMPAIGN_STATUS);

#define RUN_REPLY(F)                                                                               \
    F(INT64, id, REQUIRED)                                                                         \
    F(TEXT, configuration, REQUIRED)                                                               \
    F(ENUM(run_kind), kind, REQUIRED)                                                              \
    F(INT, repetition, REQUIRED)                                                                   \
    F(INT, attempt, REQUIRED)                                                                      \
    F(ENUM(run_outcome), outcome, REQUIRED)                                                        \
    F(INT, job, REQUIRED)                                                                          \
    F(NUMBER, started, NULLABLE)                                                                   \
    F(MAP(named_number), metrics, REQUIRED)                                                        \
    F(TEXT, error, NULLABLE)                                                                       \
    F(TEXT, identity, NULLABLE, "The id of its Identity.")                                         \
    F(BOOL, apart, REQUIRED, "Its files have changed since, and so it is excluded.")               \
    F(POINTER(run_exclusion), exclusion, NULLABLE, "Once it has ever been excluded.")              \
    F(BOOL, excluded, REQUIRED)                                                                    \
    F(TEXT, command, NULLABLE)                                                                     \
    F(INT, exit_status, NULLABLE, .unset = -1)                                                     \
    F(INT, signal, NULLABLE)                                                                       \
    F(TEXTS, nodes, NULLABLE)                                                                      \
    F(INT, ranks, NULLABLE)                                                                        \
    F(TEXTS, cpu_masks, NULLABLE)                                                                  \
    F(TEXT, directory, NULLABLE)                                                                   \
    F(INT64, context_switches, NULLABLE, .unset = -1)                                              \
    F(INT64, page_faults, NULLABLE, .unset = -1)
RECORD(run_reply, RUN_REPLY);

#define RUN_PAGE(F)                                                                                \
    F(TEXT, primary, REQUIRED)                                                                     \
    F(MAP(metric_traits), metrics, REQUIRED)                                                       \
    F(STREAM(run_reply), runs, REQUIRED)                                                           \
    NEXT_PAGE(F)
RECORD(run_page, RUN_PAGE);

#define LOG_TAIL(F)                                                                                \
    F(TEXT, text, REQUIRED, "The last 256 KiB.")                                                   \
    F(INT64, size, REQUIRED)                                                                       \
    F(BOOL, truncated, REQUIRED)
RECORD(log_tail, LOG_TAIL);

#define LOGS(F)                                                                                    \
    F(INT64, run, NULLABLE, "Null for the run in progress.")                                       \
    F(INT, build, NULLABLE)                                                                        \
    F(INT, job, NULLABLE)                                                                          \
    F(TEXT, configuration, NULLABLE)                                                               \
    F(INT, repetition, NULLABLE, .unset = -1)                                                      \
    F(TEXT, outcome, NULLABLE)                                                                     \
    F(TEXT, command, NULLABLE)                                                                     \
    F(POINTER(log_tail), stdout_tail, NULLABLE, .key = "stdout")                                   \
    F(POINTER(log_tail), stderr_tail, NULLABLE, .key = "stderr")
RECORD(logs, LOGS, "For a job's or a build's log, all but job, build and stdout are null.");
