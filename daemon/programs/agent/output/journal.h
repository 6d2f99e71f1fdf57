/* journal.h - the job's record of what happened, and the logs that it points into.
 * The first failure to write is kept, and nothing is appended after a line that may be torn. */
#pragma once

#include "agent/output/log.h"
#include "model/journal.h"

struct journal {
    struct log events;
    struct log output, errors, files; /* of all runs */
    struct log messages;              /* job.log */
    double synced;                    /* when, on the monotonic clock */
    bool torn;
    bool failed;
    struct error failure;
};

/* Also makes job.log this process's standard output and error. */
int journal_open(struct journal *journal, const char *directory, struct error *err);

/* Takes an event's name and its members, less `event` and `at`, and returns its moment:
 *     journal_write(journal, building, .build = 3); */
#define journal_write(journal, name, ...)                                                          \
    journal_append(journal, name##_event_record, &(union journal_event){.name = {__VA_ARGS__}})
double journal_append(struct journal *journal, record_table *record, union journal_event *event);

void journal_sync(struct journal *journal);
/* Syncs if that would fall due within a run of this many seconds, 0 if unknown: a sync during
 * the run could delay the reading of the clock at its end. */
void journal_sync_before(struct journal *journal, double seconds);
