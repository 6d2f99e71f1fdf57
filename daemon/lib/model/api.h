/* api.h - the bodies of requests, and the replies that belong to no other type. */
#pragma once

#include "model/doctor.h"
#include "model/rows.h"
#include "model/rule.h"

#define PROBLEM(F)                                                                                 \
    F(TEXT, type, REQUIRED)                                                                        \
    F(TEXT, title, REQUIRED)                                                                       \
    F(INT, status, REQUIRED)                                                                       \
    F(TEXT, detail, REQUIRED, "A sentence for the user.")
RECORD(problem, PROBLEM, "RFC 9457.");

/* ---- Campaigns ---- */

#define EXTEND_BODY(F)                                                                             \
    F(INLINE(extension), extension, REQUIRED)                                                      \
    F(TEXT, configuration, OPTIONAL)                                                               \
    F(TEXTS, set, OPTIONAL,                                                                        \
      "Further values of parameters, as NAME=VALUE,VALUE. Beside it, repetitions, precision and "  \
      "max are for the new configurations.")
RECORD(extend_body, EXTEND_BODY);

#define RETRY_BODY(F)                                                                              \
    F(BOOL, accept_changes, OPTIONAL, "Go on with the files as they are now, and count afresh.")
RECORD(retry_body, RETRY_BODY);

#define TAGS_BODY(F)                                                                               \
    F(TEXTS, add, OPTIONAL)                                                                        \
    F(TEXTS, remove, OPTIONAL)
RECORD(tags_body, TAGS_BODY);

#define EXCLUDE_BODY(F) F(TEXT, reason, NULLABLE, "At most 500 bytes.")
RECORD(exclude_body, EXCLUDE_BODY);

#define DELETION(F)                                                                                \
    F(INT64, id, REQUIRED)                                                                         \
    F(BOOL, deleted, REQUIRED)
RECORD(deletion, DELETION);

/* The data of the events `deleted` and `resync`. */
#define DELETION_NOTICE(F) F(INT64, id, REQUIRED)
RECORD(deletion_notice, DELETION_NOTICE);
#define RESYNC_NOTICE(F) F(TEXT, reason, REQUIRED)
RECORD(resync_notice, RESYNC_NOTICE);

#define EXPERIMENT_PAGE(F)                                                                         \
    F(LIST(experiment), experiments, REQUIRED)                                                     \
    NEXT_PAGE(F)
RECORD(experiment_page, EXPERIMENT_PAGE);

#define EXPERIMENT_REPLY(F)                                                                        \
    F(INLINE(experiment), experiment, REQUIRED)                                                    \
    F(LIST(revision), revisions, REQUIRED)
RECORD(experiment_reply, EXPERIMENT_REPLY);

/* ---- The daemon ---- */

/* What a caller may do, and what a route needs. Each allows all that follow it. */
enum scope {
    SCOPE_OWNER,  /* the Unix socket alone: tokens, listeners, backups */
    SCOPE_WRITE,  /* changes anything, runs anything, or reads a file that the caller names */
    SCOPE_READ,   /* serves what is stored of campaigns, and does nothing else */
    SCOPE_PUBLIC, /* needs no token, so serves only what is the same for every user */
};
ENUM_NAMES(scope, SCOPE_PUBLIC, "owner", "write", "read");

enum health_status { HEALTH_OK, HEALTH_DEGRADED, HEALTH_STATUS_COUNT };
ENUM_NAMES(health_status, HEALTH_STATUS_COUNT, "ok", "degraded");

#define HEALTH(F)                                                                                  \
    F(ENUM(health_status), status, REQUIRED)                                                       \
    F(TEXT, reason, NULLABLE,                                                                      \
      "The fault of the storage or the scheduler that holds campaigns up.")                        \
    F(TEXT, version, REQUIRED)                                                                     \
    F(TEXT, host, REQUIRED)                                                                        \
    F(INT, pid, REQUIRED)                                                                          \
    F(ENUM(scope), scope, REQUIRED, "What this caller may do.")
RECORD(health, HEALTH);

/* The contents of the state directory's lock file. */
#define LOCK_HOLDER(F)                                                                             \
    F(TEXT, host, OPTIONAL)                                                                        \
    F(INT, pid, OPTIONAL)
RECORD(lock_holder, LOCK_HOLDER);

#define DOCTOR_BODY(F) F(MAP(named_text), environment, OPTIONAL, "By default the daemon's.")
RECORD(doctor_body, DOCTOR_BODY);

#define CHECKS_REPLY(F)                                                                            \
    F(BOOL, healthy, REQUIRED, "No check found a fault.")                                          \
    F(LIST(diagnosis), checks, REQUIRED)
RECORD(checks_reply, CHECKS_REPLY);

#define CAMPAIGN_NAME(F)                                                                           \
    F(TEXT, name, OPTIONAL)                                                                        \
    F(INT64, id, OPTIONAL, .unset = INT64_MIN)
RECORD(campaign_name, CAMPAIGN_NAME, .bare = true);

#define PRUNE_BODY(F)                                                                              \
    F(POINTER(campaign_name), campaign, OPTIONAL)                                                  \
    F(NUMBER, older_than, OPTIONAL)                                                                \
    F(BOOL, dry_run, OPTIONAL)                                                                     \
    F(BOOL, copies, OPTIONAL, "Also the copies that no other campaign holds.")
RECORD(prune_body, PRUNE_BODY, "Has campaign or older_than.");

#define PRUNED_CAMPAIGN(F)                                                                         \
    F(INT64, id, REQUIRED)                                                                         \
    F(TEXT, experiment, REQUIRED)                                                                  \
    F(NUMBER, ended, REQUIRED)                                                                     \
    F(INT64, size, REQUIRED)                                                                       \
    F(TEXT, error, NULLABLE, "Why files are left.")
RECORD(pruned_campaign, PRUNED_CAMPAIGN);

#define PRUNE_REPLY(F)                                                                             \
    F(BOOL, dry_run, REQUIRED)                                                                     \
    F(INT64, size, REQUIRED)                                                                       \
    F(INT64, copies, REQUIRED, "The bytes of size that are copies.")                               \
    F(LIST(pruned_campaign), campaigns, REQUIRED)
RECORD(prune_reply, PRUNE_REPLY);

#define BACKUP_BODY(F)                                                                             \
    F(TEXT, path, OPTIONAL, "The absolute path of a new file, or of a directory.")
RECORD(backup_body, BACKUP_BODY);

#define BACKUP_REPLY(F)                                                                            \
    F(TEXT, path, REQUIRED)                                                                        \
    F(INT64, size, REQUIRED)
RECORD(backup_reply, BACKUP_REPLY);

#define TOKEN_BODY(F)                                                                              \
    F(TEXT, scope, NULLABLE)                                                                       \
    F(TEXT, name, OPTIONAL)                                                                        \
    F(NUMBER, lifetime, OPTIONAL)                                                                  \
    F(BOOL, transient, OPTIONAL, "It ends when the daemon stops.")
RECORD(token_body, TOKEN_BODY);

#define NEW_TOKEN(F)                                                                               \
    F(INLINE(token_row), row, REQUIRED)                                                            \
    F(TEXT, token, REQUIRED, "Shown this once.")
RECORD(new_token, NEW_TOKEN);

#define TOKENS_REPLY(F) F(LIST(token_row), tokens, REQUIRED)
RECORD(tokens_reply, TOKENS_REPLY);

#define REVOCATION(F)                                                                              \
    F(INT64, id, REQUIRED)                                                                         \
    F(BOOL, revoked, REQUIRED)
RECORD(revocation, REVOCATION);

#define LISTENER_BODY(F) F(INT64, port, OPTIONAL, "By default any.")
RECORD(listener_body, LISTENER_BODY);

#define LISTENER(F) F(TEXT, url, REQUIRED)
RECORD(listener, LISTENER);

#define LISTENERS_REPLY(F) F(LIST(listener), listeners, REQUIRED)
RECORD(listeners_reply, LISTENERS_REPLY);
