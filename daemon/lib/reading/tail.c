/* tail.c - the end of an excerpt: see excerpt.h. */
#include "reading/excerpt.h"

#include "campaign/text.h"

#include <ctype.h>
#include <unistd.h>

enum { TAIL_BYTES = 2048, TAIL_LINES = 20 };

static size_t read_end(struct excerpt excerpt, char *bytes, int64_t room)
{
    int64_t wanted = excerpt.length < room ? excerpt.length : room;
    ssize_t count =
        pread(excerpt.fd, bytes, (size_t)wanted, excerpt.offset + excerpt.length - wanted);
    return count > 0 ? (size_t)count : 0;
}

char *excerpt_end(struct excerpt excerpt, size_t limit)
{
    AUTO_FREE char *bytes = xcalloc(limit, 1);
    struct text end = {0};
    text_append_utf8(&end, bytes, read_end(excerpt, bytes, (int64_t)limit));
    return text_take(&end);
}

char *excerpt_tail(struct excerpt excerpt)
{
    char bytes[TAIL_BYTES];
    size_t end = read_end(excerpt, bytes, TAIL_BYTES);
    while (end > 0 && isspace((unsigned char)bytes[end - 1]))
        end--;
    size_t start = end;
    for (int lines = 0; start > 0; start--)
        if (bytes[start - 1] == '\n' && ++lines == TAIL_LINES)
            break;
    const char *first_break = memchr(bytes, '\n', end);
    if (start == 0 && TAIL_BYTES < excerpt.length && first_break)
        start = (size_t)(first_break - bytes) + 1;
    struct text tail = {0};
    text_append_utf8(&tail, bytes + start, end - start);
    return text_take(&tail);
}
