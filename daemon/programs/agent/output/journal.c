#include "agent/output/journal.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"

#include <fcntl.h>
#include <unistd.h>

/* Seconds: what a crash of the node may lose, against the cost of a sync on a shared disk. */
#define SYNC_INTERVAL 1.0

int journal_open(struct journal *journal, const char *directory, struct error *err)
{
    *journal = (struct journal){.synced = clock_monotonic()};
    if (log_open(&journal->messages, directory, JOB_LOG, err) < 0)
        return -1;
    dup2(journal->messages.fd, STDOUT_FILENO);
    dup2(journal->messages.fd, STDERR_FILENO);
    if (log_open(&journal->output, directory, JOB_STDOUT, err) < 0 ||
        log_open(&journal->errors, directory, JOB_STDERR, err) < 0 ||
        log_open(&journal->files, directory, JOB_FILES, err) < 0)
        return -1;
    return log_open(&journal->events, directory, JOB_JOURNAL, err);
}

static void keep_failure(struct journal *journal, const struct error *err)
{
    if (!journal->failed)
        journal->failure = *err;
    journal->failed = true;
}

double journal_append(struct journal *journal, record_table *record, union journal_event *event)
{
    event->head = (struct event_head){.at = clock_now()};
    while (journal_records[event->head.event] != record)
        event->head.event++;
    AUTO_FREE char *dump = dump_record(record(), event);
    AUTO_TEXT struct text line = {0};
    text_append_utf8(&line, dump, strlen(dump));
    text_append_char(&line, '\n');
    struct error err;
    if (!journal->torn && log_append(&journal->events, line.data, line.length, &err) < 0) {
        journal->torn = true;
        keep_failure(journal, &err);
    }
    return event->head.at;
}

void journal_sync(struct journal *journal)
{
    /* The events come last, so that none points to output that is not there. */
    struct error err;
    struct log *logs[] = {&journal->output, &journal->errors, &journal->files, &journal->events};
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        if (log_sync(logs[i], &err) < 0)
            keep_failure(journal, &err);
    journal->synced = clock_monotonic();
}

void journal_sync_before(struct journal *journal, double seconds)
{
    if (clock_monotonic() + seconds - journal->synced >= SYNC_INTERVAL)
        journal_sync(journal);
    else if (seconds == 0) /* It may take hours: send the lines on their way, without waiting. */
        sync_file_range(journal->events.fd, journal->events.synced, 0, SYNC_FILE_RANGE_WRITE);
}
