/* excerpt.h - a stretch of an open file, and the text that a terminal would show of it. */
#pragma once

#include "campaign/error.h"

#include <stdint.h>
#include <sys/types.h>

struct excerpt {
    int fd;
    int64_t offset;
    int64_t length;
};

/* Its last lines, as UTF-8 and few enough to show in a status. The caller frees them. */
char *excerpt_tail(struct excerpt excerpt);
/* At most `limit` bytes from its end, as UTF-8. The caller frees them. */
char *excerpt_end(struct excerpt excerpt, size_t limit);

/* Starts as {excerpt}. */
struct plain_text {
    struct excerpt excerpt;
    int64_t consumed;
    enum { OUTSIDE_ESCAPE, AFTER_ESCAPE, IN_CHARSET, IN_CONTROL, IN_TITLE } place;
};

/* Fills `bytes` with what comes next, less colours, titles and a byte order mark. A move of the
 * cursor becomes a blank. Returns the count, which is below `room` only at the end, or -1. */
ssize_t plain_text_read(struct plain_text *text, char *bytes, size_t room, struct error *err);
