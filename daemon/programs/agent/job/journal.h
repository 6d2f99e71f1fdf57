/* journal.h - the job's record of what happened, and the logs that it points into.
 * The first failure to write is kept, and nothing is appended after a line that may be torn. */
#pragma once

#include "agent/output/log.h"
#include "campaign/json.h"

struct journal {
    struct log events;
    struct log output, errors; /* of all runs */
    struct log messages;       /* job.log */
    double synced;             /* when, on the monotonic clock */
    bool torn;
    bool failed;
    struct error failure;
};

/* Also makes job.log this process's standard output and error. */
int journal_open(struct journal *journal, const char *directory, struct error *err);
void journal_close(struct journal *journal);

/* A new event, which `journal_write` takes over. A negative position is no configuration. */
json_object *journal_event(const char *name, int position);
void journal_write(struct journal *journal, json_object *event);

void journal_sync(struct journal *journal);
/* Syncs if that would fall due within a run of this many seconds, 0 if unknown: a sync during
 * the run could delay the reading of the clock at its end. */
void journal_sync_before(struct journal *journal, double seconds);
