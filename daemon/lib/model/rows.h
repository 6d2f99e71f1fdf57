/* rows.h - the rows of the store that the API serves as they are. */
#pragma once

#include "model/common.h"
#include "model/states.h"

#define BUILD_ROW(F)                                                                               \
    F(INT, id, REQUIRED)                                                                           \
    F(ENUM(build_state), state, REQUIRED)                                                          \
    F(TEXT, configuration, NULLABLE, "The first that needs it.")                                   \
    F(INT, job, NULLABLE)                                                                          \
    F(NUMBER, elapsed, NULLABLE)                                                                   \
    F(TEXT, error, NULLABLE)
RECORD(build_row, BUILD_ROW);

#define EXPERIMENT(F)                                                                              \
    F(TEXT, name, REQUIRED)                                                                        \
    F(INT, revision, REQUIRED)                                                                     \
    F(INT64, campaigns, REQUIRED)                                                                  \
    F(INT64, last_campaign, NULLABLE)                                                              \
    F(ENUM(campaign_state), last_state, NULLABLE, .unset = -1)                                     \
    F(NUMBER, updated, REQUIRED)
RECORD(experiment, EXPERIMENT);

#define REVISION(F)                                                                                \
    F(INT, revision, REQUIRED)                                                                     \
    F(NUMBER, created, REQUIRED)                                                                   \
    F(TEXT, file, NULLABLE)                                                                        \
    F(TEXT, directory, REQUIRED)                                                                   \
    F(JSON, definition, REQUIRED)                                                                  \
    F(MAP(named_text), files, REQUIRED, "The texts of its templates and job scripts, by path.")
RECORD(revision, REVISION);

#define EXCLUSION(F)                                                                               \
    F(INT64, run, REQUIRED)                                                                        \
    F(INT, repetition, REQUIRED)                                                                   \
    F(TEXT, reason, REQUIRED)                                                                      \
    F(NUMBER, at, REQUIRED)                                                                        \
    F(TEXT, configuration, OPTIONAL)
RECORD(exclusion, EXCLUSION);

#define RUN_EXCLUSION(F)                                                                           \
    F(TEXT, reason, REQUIRED)                                                                      \
    F(NUMBER, at, REQUIRED)                                                                        \
    F(NUMBER, lifted, NULLABLE, "When the run was included again.")
RECORD(run_exclusion, RUN_EXCLUSION);

enum token_scope { TOKEN_READ, TOKEN_WRITE, TOKEN_SCOPE_COUNT };
ENUM_NAMES(token_scope, TOKEN_SCOPE_COUNT, "read", "write");

#define TOKEN_ROW(F)                                                                               \
    F(INT64, id, REQUIRED)                                                                         \
    F(TEXT, name, NULLABLE)                                                                        \
    F(ENUM(token_scope), scope, REQUIRED)                                                          \
    F(NUMBER, created, REQUIRED)                                                                   \
    F(NUMBER, expires, NULLABLE)                                                                   \
    F(TEXT, sha256, INTERNAL)
RECORD(token_row, TOKEN_ROW);
