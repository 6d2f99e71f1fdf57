/* reread.h - reading a campaign's stored output again: the request, and what the daemon asks
 * campaign-plan and campaign-read for it. */
#pragma once

#include "model/misses.h"
#include "model/run.h"
#include "model/settings.h"
#include "model/states.h"

#define REREAD_BODY(F)                                                                             \
    F(BYTES, source, OPTIONAL, "The text of the campaign file, or of its keys for reading.")       \
    F(TEXT, file, OPTIONAL, "Its name.")                                                           \
    F(TEXT, directory, OPTIONAL, "The absolute path that it is in; by default the campaign's.")    \
    F(TEXTS, set, OPTIONAL, "Overrides, as KEY=VALUE.")                                            \
    F(BOOL, dry_run, OPTIONAL, "Reply with what would change, and store nothing.")
RECORD(reread_body, REREAD_BODY);

#define VALUE_RANGE(F)                                                                             \
    F(TEXT, name, REQUIRED)                                                                        \
    F(TEXT, unit, NULLABLE)                                                                        \
    F(INT64, runs, REQUIRED)                                                                       \
    F(NUMBER, min, REQUIRED)                                                                       \
    F(NUMBER, max, REQUIRED)
RECORD(value_range, VALUE_RANGE, "What the successful timed runs give for a metric.");

#define REREAD_REPLY(F)                                                                            \
    F(INT64, id, REQUIRED)                                                                         \
    F(TEXT, experiment, REQUIRED)                                                                  \
    F(ENUM(campaign_state), state, REQUIRED)                                                       \
    F(BOOL, dry_run, REQUIRED)                                                                     \
    F(INLINE(reread), reread, REQUIRED)                                                            \
    F(INT64, missing, REQUIRED, "The least number of runs that it now lacks. retry runs them.")    \
    F(MAP(value_range), metrics, REQUIRED, "Without the built-in ones.")                           \
    F(LIST(warning), warnings, REQUIRED)
RECORD(reread_reply, REREAD_REPLY);

/* ---- Planning. In the answer, each configuration has two lines: a reading_plan, and its spec.
 * ---- */

#define PLANNED_REREAD(F)                                                                          \
    F(JSON, definition, REQUIRED)                                                                  \
    F(JSON, written, OPTIONAL)                                                                     \
    F(MAP(named_text), files, REQUIRED)                                                            \
    F(TEXT, primary, REQUIRED)                                                                     \
    F(ENUM(scaling_kind), scaling, REQUIRED)                                                       \
    F(MAP(metric_traits), metrics, REQUIRED)                                                       \
    F(LIST(reading_change), changes, REQUIRED)                                                     \
    F(LIST(warning), warnings, REQUIRED)
RECORD(planned_reread, PLANNED_REREAD);

#define READING_PLAN(F)                                                                            \
    F(INT, configuration, REQUIRED)                                                                \
    F(TEXT, metrics_hash, REQUIRED, "For its runs' identities.")                                   \
    F(TEXTS, unchanged, DEFAULTED, "The metrics whose stored values will do without the text.")    \
    F(BOOL, more_patterns, DEFAULTED, "`expect` has one that it did not have.")                    \
    F(BOOL, fewer_patterns, DEFAULTED, "It has lost one.")
RECORD(reading_plan, READING_PLAN, "How a configuration's reading differs from the earlier one.");

/* ---- campaign-read gets a reader_question and reader_lines. It answers with a planner_failure,
 * or with a reader_answer and a reread_run for each of the first runs. ---- */

#define READER_QUESTION(F)                                                                         \
    F(TEXT, directory, REQUIRED, "The campaign's.")                                                \
    F(INT, pruned_job, REQUIRED)                                                                   \
    F(BOOL, needs_output, REQUIRED, "Nothing has changed, so stored values will not do.")
RECORD(reader_question, READER_QUESTION);

#define REREAD_RUN(F)                                                                              \
    F(INT64, id, REQUIRED)                                                                         \
    F(INT, job, REQUIRED)                                                                          \
    F(BOOL, apart, OPTIONAL)                                                                       \
    F(INLINE(run), run, REQUIRED)                                                                  \
    F(ENUM(run_outcome), earlier, DEFAULTED, "From here on, of the answer.")                       \
    F(BOOL, primary_moved, OPTIONAL, "It has another value of the primary metric than it had.")    \
    F(TEXT, output, OPTIONAL, "The end of a failed run's error output.")                           \
    F(LIST(warning), warnings, OPTIONAL)
RECORD(reread_run, REREAD_RUN);

#define READER_LINE(F)                                                                             \
    F(JSON, plan, OPTIONAL, "A reading_plan. It comes with its spec, and its first run.")          \
    F(JSON, spec, OPTIONAL)                                                                        \
    F(RECORD(reread_run), run, REQUIRED)
RECORD(reader_line, READER_LINE);

#define READING_TRIAL(F)                                                                           \
    F(TEXT, key, REQUIRED, "Tells it from others, with its definition.")                           \
    F(BOOL, succeeded, DEFAULTED, "In any run.")                                                   \
    F(BOOL, fails_runs, DEFAULTED)                                                                 \
    F(BOOL, is_suspect, DEFAULTED, "It used to give a value, or it is new and fails runs.")        \
    F(TEXT, name, REQUIRED, "As in: gives metric t a value.")                                      \
    F(INT64, run, DEFAULTED, "The first in which it did not.")                                     \
    F(TEXT, cause, OPTIONAL)                                                                       \
    F(RECORD(clues), nearest, OPTIONAL)
RECORD(reading_trial, READING_TRIAL, "How a metric or an expected pattern has fared.");

#define READER_ANSWER(F)                                                                           \
    F(MAP(reading_trial), trials, REQUIRED)                                                        \
    F(MAP(named_text), unread, REQUIRED, "The metrics that kept stored values, and why.")
RECORD(reader_answer, READER_ANSWER);
