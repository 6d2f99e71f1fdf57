/* journal.h - the events of a job's journal: see docs/job-files.md. */
#pragma once

#include "model/goal.h"
#include "model/identity.h"
#include "model/misses.h"
#include "model/run.h"

/* Each is a constant, a name in JSON, a record NAME_event and a member of union journal_event. */
#define JOURNAL_EVENTS(E)                                                                          \
    E(JOURNAL_START, start)                                                                        \
    E(JOURNAL_BUILDING, building)                                                                  \
    E(JOURNAL_BUILT, built)                                                                        \
    E(JOURNAL_FINGERPRINT, fingerprint)                                                            \
    E(JOURNAL_PINNED, pinned)                                                                      \
    E(JOURNAL_IDENTITY, identity)                                                                  \
    E(JOURNAL_PREPARED, prepared)                                                                  \
    E(JOURNAL_BEGIN, begin)                                                                        \
    E(JOURNAL_RUN, run)                                                                            \
    E(JOURNAL_STAGE, stage)                                                                        \
    E(JOURNAL_WARNING, warning)                                                                    \
    E(JOURNAL_UNPROFILED, unprofiled)                                                              \
    E(JOURNAL_ABANDON, abandon)                                                                    \
    E(JOURNAL_END, end)
#define EVENT_AS_CONSTANT(constant, name) constant,
#define EVENT_AS_NAME(constant, name) #name,
#define EVENT_AS_MEMBER(constant, name) struct name##_event name;

/* An unknown event is a later release's. */
enum journal_kind { JOURNAL_EVENTS(EVENT_AS_CONSTANT) JOURNAL_UNKNOWN, JOURNAL_DAMAGED };
ENUM_NAMES(journal_kind, JOURNAL_UNKNOWN + 1, JOURNAL_EVENTS(EVENT_AS_NAME) NULL);

#define EVENT_HEAD(F)                                                                              \
    F(ENUM(journal_kind), event, REQUIRED)                                                         \
    F(NUMBER, at, NULLABLE)
RECORD(event_head, EVENT_HEAD);

#define START_EVENT(F)                                                                             \
    EVENT_HEAD(F)                                                                                  \
    F(INT, version, DEFAULTED)                                                                     \
    F(TEXT, scheduler_id, NULLABLE, .key = "slurm_job")                                            \
    F(NUMBER, cores, NULLABLE)                                                                     \
    F(TEXT, host, NULLABLE)                                                                        \
    F(TEXTS, nodes, NULLABLE)                                                                      \
    F(TEXT, cpu_model, NULLABLE)                                                                   \
    F(TEXT, kernel, NULLABLE)                                                                      \
    F(TEXT, governor, NULLABLE)
RECORD(start_event, START_EVENT);

#define BUILDING_EVENT(F)                                                                          \
    EVENT_HEAD(F)                                                                                  \
    F(INT, build, REQUIRED)
RECORD(building_event, BUILDING_EVENT);

#define BUILT_EVENT(F)                                                                             \
    BUILDING_EVENT(F)                                                                              \
    F(ENUM(run_outcome), outcome, REQUIRED)                                                        \
    F(NUMBER, elapsed, NULLABLE)                                                                   \
    F(TEXT, error, NULLABLE)                                                                       \
    F(TEXT, output, NULLABLE)                                                                      \
    F(TEXT, changed, OPTIONAL, "The path of the pin that has failed it.")
RECORD(built_event, BUILT_EVENT);

#define FINGERPRINT_EVENT(F)                                                                       \
    EVENT_HEAD(F)                                                                                  \
    F(INLINE(fingerprint), hash, REQUIRED)
RECORD(fingerprint_event, FINGERPRINT_EVENT);

#define PINNED_EVENT(F)                                                                            \
    EVENT_HEAD(F)                                                                                  \
    F(BOOL, baseline, DEFAULTED)                                                                   \
    F(MAP(pin), pins, REQUIRED)
RECORD(pinned_event, PINNED_EVENT);

#define IDENTITY_EVENT(F)                                                                          \
    EVENT_HEAD(F)                                                                                  \
    F(TEXT, id, REQUIRED)                                                                          \
    F(BOOL, baseline, DEFAULTED)                                                                   \
    F(RECORD(identity), identity, REQUIRED)
RECORD(identity_event, IDENTITY_EVENT);

#define PREPARED_EVENT(F)                                                                          \
    EVENT_HEAD(F)                                                                                  \
    F(INT, configuration, REQUIRED)                                                                \
    F(INLINE(program_hash), hash, REQUIRED)
RECORD(prepared_event, PREPARED_EVENT);

#define BEGIN_EVENT(F)                                                                             \
    EVENT_HEAD(F)                                                                                  \
    F(INT, configuration, REQUIRED)                                                                \
    F(ENUM(run_kind), kind, REQUIRED)                                                              \
    F(INT, repetition, DEFAULTED)                                                                  \
    F(INT, attempt, DEFAULTED, .unset = 1)                                                         \
    F(INT64, stdout_offset, DEFAULTED, .key = "stdout")                                            \
    F(INT64, stderr_offset, DEFAULTED, .key = "stderr")
RECORD(begin_event, BEGIN_EVENT);

/* The daemon stores a profile unread, so that a damaged one does not cost the run. */
#define RUN_EVENT(F)                                                                               \
    EVENT_HEAD(F)                                                                                  \
    F(INLINE(run), run, REQUIRED)                                                                  \
    F(POSITIVE, elapsed, DEFAULTED, "With its staging, hooks and delay.")                          \
    F(TEXT, output, OPTIONAL, "The end of a failed run's error output.")                           \
    F(TEXTS, matched, OPTIONAL, "The ids of what it is the first known to have had.")              \
    F(LIST(miss), missed, OPTIONAL)                                                                \
    F(JSON, profile, OPTIONAL)                                                                     \
    F(JSON, stacks, OPTIONAL)
RECORD(run_event, RUN_EVENT);

#define STAGE_EVENT(F)                                                                             \
    EVENT_HEAD(F)                                                                                  \
    F(LIST(stage_rule), rules, REQUIRED, .key = "entrants")
RECORD(stage_event, STAGE_EVENT);

#define WARNING_EVENT(F)                                                                           \
    EVENT_HEAD(F)                                                                                  \
    F(INT, configuration, OPTIONAL, "Unset if it is about all of them.", .unset = -1)              \
    F(TEXT, code, REQUIRED)                                                                        \
    F(TEXT, message, REQUIRED)
RECORD(warning_event, WARNING_EVENT);

#define UNPROFILED_EVENT(F)                                                                        \
    EVENT_HEAD(F)                                                                                  \
    F(INT, configuration, REQUIRED)                                                                \
    F(TEXT, error, NULLABLE)
RECORD(unprofiled_event, UNPROFILED_EVENT);

#define ABANDON_EVENT(F)                                                                           \
    UNPROFILED_EVENT(F)                                                                            \
    F(TEXT, output, NULLABLE)                                                                      \
    F(TEXT, changed, OPTIONAL, "The path of the pin that has ended it.")                           \
    F(BOOL, mixed, OPTIONAL, "Its earlier runs may have had the changed file too.")
RECORD(abandon_event, ABANDON_EVENT);

enum end_reason {
    END_NONE,
    END_FINISHED,
    END_STOPPED,
    END_TIME,
    END_SIGNAL,
    END_ERROR,
    END_UNMATCHED,
    END_COUNT
};
ENUM_NAMES(end_reason, END_COUNT, NULL, "finished", "stopped", "time", "signal", "error",
           "unmatched");

#define END_EVENT(F)                                                                               \
    EVENT_HEAD(F)                                                                                  \
    F(ENUM(end_reason), reason, NULLABLE)                                                          \
    F(TEXT, error, OPTIONAL)
RECORD(end_event, END_EVENT);

/* `head.event` says which it is. */
union journal_event {
    struct event_head head;
    JOURNAL_EVENTS(EVENT_AS_MEMBER)
};
LIST_OF(journal_events, union journal_event);

/* By kind. */
extern record_table *const journal_records[JOURNAL_UNKNOWN];

/* One line, without its newline. Only the head of an unknown or damaged event is set. */
union journal_event journal_event_parse(const char *line, size_t length, struct arena *arena);
