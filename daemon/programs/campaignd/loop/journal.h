/* journal.h - read the next events of a job's journal. Blocks. */
#pragma once

#include "model/journal.h"

struct journal_batch {
    struct journal_events events;
    int64_t offset; /* just past them */
    bool more;      /* the batch is full: there may be others already */
};

/* Takes whole lines only, so a torn one is read again later. Once the writer is known to be
 * `gone`, holes of NULs are damage and no longer data on its way. A missing journal is empty. */
int journal_read(const char *job_directory, int64_t offset, bool gone, struct arena *arena,
                 struct journal_batch *batch, struct error *err);
