/* stored.h - campaigns, configurations and jobs, as the store keeps them. The tables in sql/
 * describe their fields. The store reads one column for each field, in this order. */
#pragma once

#include "model/job_files.h"
#include "model/journal.h"
#include "model/settings.h"
#include "model/states.h"

#define CAMPAIGN(F)                                                                                \
    F(INT64, id, REQUIRED)                                                                         \
    F(TEXT, experiment, REQUIRED)                                                                  \
    F(INT, revision, REQUIRED)                                                                     \
    F(ENUM(campaign_state), state, REQUIRED)                                                       \
    F(TEXT, reason, NULLABLE)                                                                      \
    F(TEXT, scheduler, REQUIRED)                                                                   \
    F(TEXT, directory, REQUIRED)                                                                   \
    F(INT64, seed, REQUIRED)                                                                       \
    F(INT64, generation, REQUIRED)                                                                 \
    F(NUMBER, created, REQUIRED)                                                                   \
    F(NUMBER, started, NULLABLE)                                                                   \
    F(NUMBER, ended, NULLABLE)                                                                     \
    F(RECORD(settings), settings, REQUIRED)                                                        \
    F(PLAIN(struct arena), arena, INTERNAL) /* holds all that it points at */
RECORD(campaign, CAMPAIGN);

#define INHERITANCE(F)                                                                             \
    F(MAP(named_text), environment, NULLABLE)                                                      \
    F(INT, umask, NULLABLE, .unset = -1)                                                           \
    F(INT64, stack_limit, NULLABLE, .unset = STACK_UNSAID)
RECORD(inheritance, INHERITANCE, "What jobs get of their submitter. Never to be served or logged.");

#define CONFIGURATION_ROW(F)                                                                       \
    F(INT, position, REQUIRED)                                                                     \
    F(TEXT, name, REQUIRED)                                                                        \
    F(INT, group, REQUIRED)                                                                        \
    F(INT, build, REQUIRED)                                                                        \
    F(INT, series, REQUIRED)                                                                       \
    F(INT, reference, REQUIRED)                                                                    \
    F(INT, ranking, REQUIRED)                                                                      \
    F(NUMBER, scale, REQUIRED)                                                                     \
    F(INLINE(rule), rule, REQUIRED)                                                                \
    F(INT, warmups, REQUIRED)                                                                      \
    F(NUMBER, cores, REQUIRED)                                                                     \
    F(BOOL, starved, REQUIRED)                                                                     \
    F(INT, expected, REQUIRED, "The runs that it will have at least: the column `goal`.")          \
    F(ENUM(progress_state), state, REQUIRED)                                                       \
    F(INT, job, REQUIRED)                                                                          \
    F(INLINE(progress), progress, REQUIRED)                                                        \
    F(INT, lost_jobs, REQUIRED)                                                                    \
    F(BOOL, goes_first, REQUIRED)                                                                  \
    F(INT, failed_runs, REQUIRED)                                                                  \
    F(NUMBER, busy, REQUIRED)                                                                      \
    F(INT, jobs, REQUIRED)                                                                         \
    F(INT, last_job, REQUIRED)                                                                     \
    F(INT64, failed_run, REQUIRED)                                                                 \
    F(TEXT, error, NULLABLE)                                                                       \
    F(TEXT, error_output, NULLABLE)                                                                \
    F(TEXT, identity, NULLABLE)                                                                    \
    F(INT64, apart_until, REQUIRED)                                                                \
    F(TEXT, changed, NULLABLE)
RECORD(configuration_row, CONFIGURATION_ROW);

#define JOB_ROW(F)                                                                                 \
    F(INT64, campaign, REQUIRED)                                                                   \
    F(INT, id, REQUIRED)                                                                           \
    F(TEXT, key, REQUIRED)                                                                         \
    F(INT, group, REQUIRED)                                                                        \
    F(RECORD(resource_request), request, REQUIRED)                                                 \
    F(NUMBER, cores, REQUIRED)                                                                     \
    F(NUMBER, allowance, NULLABLE)                                                                 \
    F(NUMBER, created, REQUIRED)                                                                   \
    F(ENUM(job_state), state, REQUIRED)                                                            \
    F(TEXT, reason, NULLABLE)                                                                      \
    F(ENUM(job_stop), stop, REQUIRED)                                                              \
    F(TEXT, scheduler_id, REQUIRED)                                                                \
    F(NUMBER, expected_start, NULLABLE)                                                            \
    F(NUMBER, started, NULLABLE)                                                                   \
    F(NUMBER, ended, NULLABLE)                                                                     \
    F(INT64, journal_offset, REQUIRED)                                                             \
    F(INT, ok_runs, REQUIRED)                                                                      \
    F(INT, suspect, REQUIRED)                                                                      \
    F(POINTER(start_event), start, NULLABLE)                                                       \
    F(POINTER(begin_event), begin, NULLABLE)                                                       \
    F(POINTER(end_event), end, NULLABLE)                                                           \
    F(PLAIN(struct arena), arena, INTERNAL) /* holds all that it points at */
RECORD(job_row, JOB_ROW);

#define WORKLOAD(F)                                                                                \
    F(INT, configurations, REQUIRED)                                                               \
    F(INT, open, REQUIRED)                                                                         \
    F(INT, given_up, REQUIRED)                                                                     \
    F(INT, waiting, REQUIRED, "Open, and without a job.")                                          \
    F(INT, starved, REQUIRED, "Ended by the budget.")                                              \
    F(INT, active_jobs, REQUIRED)                                                                  \
    F(BOOL, stopped, REQUIRED, "By a pattern that has never matched.")
RECORD(workload, WORKLOAD, "What a campaign has left to do.");
