#include "loop/journal.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"

#include <string.h>

/* Some fifty runs, which the loop stores in two milliseconds. */
enum { BATCH_BYTES = 32 * 1024 };

int journal_read(const char *job_directory, int64_t offset, bool gone, struct arena *arena,
                 struct journal_batch *batch, struct error *err)
{
    *batch = (struct journal_batch){.offset = offset};
    AUTO_FREE char *path = path_join(job_directory, JOB_JOURNAL);
    AUTO_TEXT struct text bytes = {0};
    size_t before = 0;
    do {
        before = bytes.length;
        if (file_read(path, offset + (int64_t)before, BATCH_BYTES, &bytes, err) < 0)
            return err->kind == ERROR_NOT_FOUND ? 0 : -1;
        batch->more = bytes.length - before == BATCH_BYTES;
    } while (batch->more && !memchr(bytes.data + before, '\n', BATCH_BYTES) &&
             (gone || !memchr(bytes.data + before, '\0', BATCH_BYTES)));

    const char *line = text_string(&bytes);
    const char *end = line + (gone ? bytes.length : strlen(line));
    batch->more = batch->more && end == line + bytes.length;
    for (const char *newline = NULL; (newline = memchr(line, '\n', (size_t)(end - line)));
         line = newline + 1) {
        /* What follows a hole may be a whole line. */
        const char *hole = memrchr(line, '\0', (size_t)(newline - line));
        const char *start = hole ? hole + 1 : line;
        if (hole)
            APPEND(arena, &batch->events)->head.event = JOURNAL_DAMAGED;
        *APPEND(arena, &batch->events) =
            journal_event_parse(start, (size_t)(newline - start), arena);
        batch->offset += newline + 1 - line;
    }
    return 0;
}
