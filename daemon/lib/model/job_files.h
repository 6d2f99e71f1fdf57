/* job_files.h - a job's plan, control file and claim: see docs/job-files.md. */
#pragma once

#include "model/goal.h"
#include "model/identity.h"
#include "model/spec.h"

enum { STACK_UNLIMITED = -1, STACK_UNSAID = -2 };

#define JOB_PLAN_HEADER(F)                                                                         \
    F(INT, version, DEFAULTED)                                                                     \
    F(INT64, campaign, DEFAULTED)                                                                  \
    F(INT, job, DEFAULTED)                                                                         \
    F(TEXT, scheduler, NULLABLE)                                                                   \
    F(INT64, seed, DEFAULTED)                                                                      \
    F(NUMBER, duration, NULLABLE)                                                                  \
    F(BOOL, shortened, DEFAULTED, "A later job could have more time.")                             \
    F(NUMBER, cores, NULLABLE)                                                                     \
    F(NUMBER, allowance, NULLABLE, "Core-seconds of the budget.")                                  \
    F(RECORD(goal_terms), goal, OPTIONAL, "Only if the agent is to pursue it.", .key = "contest")  \
    F(TEXT, runs_directory, NULLABLE)                                                              \
    F(INT, umask, NULLABLE, .unset = -1)                                                           \
    F(INT64, stack_limit, NULLABLE, .unset = STACK_UNSAID)                                         \
    F(TEXTS, matched, OPTIONAL, "The ids of what some run of the campaign has had.")               \
    F(TEXT, copies, OPTIONAL)                                                                      \
    F(MAP(pin), pins, DEFAULTED)                                                                   \
    F(MAP(pin), baseline_pins, DEFAULTED)                                                          \
    F(MAP(named_identity), identities, DEFAULTED)
RECORD(plan_header, JOB_PLAN_HEADER, "The first line of a job's plan.");

#define EARLIER_RUNS(F)                                                                            \
    F(INLINE(progress), progress, REQUIRED)                                                        \
    F(NUMBERS, samples, DEFAULTED, "Of the primary metric.")                                       \
    F(NUMBER, tick, NULLABLE, "Their finest resolution.")
RECORD(earlier_runs, EARLIER_RUNS);

#define LEASE_LINE(F)                                                                              \
    F(POINTER(spec), spec, OPTIONAL)                                                               \
    F(INT, configuration, REQUIRED)                                                                \
    F(RECORD(rule), rule, REQUIRED)                                                                \
    F(INT, reference, DEFAULTED, .unset = -1)                                                      \
    F(INT, quota, OPTIONAL, "The runs after which it leaves this job.", .unset = INT_MAX)          \
    F(INLINE(earlier_runs), earlier, OPTIONAL)                                                     \
    F(TEXT, identity, OPTIONAL, "The id of the one that its earlier runs had.")                    \
    F(TEXTS, excused, OPTIONAL, "The ids of what it has missed before, and may miss again.")       \
    F(BOOL, goes_first, DEFAULTED)                                                                 \
    F(BOOL, builds, OPTIONAL, "This job does the spec's build.")
RECORD(lease_line, LEASE_LINE, "Each further line, which leases one configuration to the job.");

enum control_action { CONTROL_RUN, CONTROL_STOP, CONTROL_ACTION_COUNT };
ENUM_NAMES(control_action, CONTROL_ACTION_COUNT, "run", "stop");

#define CONTROL_RULE(F)                                                                            \
    F(TEXT, position, REQUIRED)                                                                    \
    F(INLINE(rule), rule, REQUIRED)
RECORD(control_rule, CONTROL_RULE);

#define CONTROL(F)                                                                                 \
    F(ENUM(control_action), action, DEFAULTED)                                                     \
    F(MAP(control_rule), rules, DEFAULTED)                                                         \
    F(TEXTS, matched, OPTIONAL)
RECORD(control, CONTROL);

enum claim_owner { OWNER_AGENT, OWNER_DAEMON, CLAIM_OWNER_COUNT };
ENUM_NAMES(claim_owner, CLAIM_OWNER_COUNT, "agent", "daemon");

#define CLAIMING_AGENT(F)                                                                          \
    F(TEXT, host, NULLABLE)                                                                        \
    F(TEXT, process, NULLABLE)                                                                     \
    F(TEXT, scheduler_id, NULLABLE, .key = "slurm_job")
RECORD(claiming_agent, CLAIMING_AGENT);

#define CLAIM(F)                                                                                   \
    F(ENUM(claim_owner), owner, REQUIRED)                                                          \
    F(INLINE(claiming_agent), agent, OPTIONAL)
RECORD(claim, CLAIM);
