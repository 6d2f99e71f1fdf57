#include "reading/scan.h"

#include "campaign/text.h"

#include <stdlib.h>

enum { LONGEST_QUOTE = 160 };

/* Of the three spans that a window hands on, the last was too near the edge to trust, a match that
 * ends there may start in the second, and the first is what that match can look behind at. */
enum { HANDED_ON = 3 * SCAN_SPAN };

int scan_advance(struct scan *scan, struct error *err)
{
    if (scan->is_last)
        return 0;
    int64_t length = scan->text.excerpt.length;
    size_t room = length < SCAN_WINDOW ? (size_t)length + 1 : SCAN_WINDOW;
    size_t kept = scan->window ? HANDED_ON : 0;
    if (!scan->window)
        scan->window = xrealloc(NULL, room + 1, 1);
    memmove(scan->window, scan->window + scan->length - kept, kept);
    scan->position += (int64_t)(scan->length - kept);
    ssize_t count = plain_text_read(&scan->text, scan->window + kept, room - kept, err);
    if (count < 0)
        return -1;
    scan->length = kept + (size_t)count;
    scan->window[scan->length] = '\0';
    scan->is_last = scan->length < room || scan->text.consumed == length;
    return 1;
}

int scan_match(const struct scan *scan, struct search *search, struct pattern_match *match,
               struct error *err)
{
    int64_t earliest = scan->position ? SCAN_SPAN : 0;
    int64_t resume = search->resume - scan->position;
    size_t end = (size_t)(resume > earliest ? resume : earliest);
    int found = pattern_next(search->pattern, scan->window, scan->length, &end, match, err);
    if (found <= 0)
        return found;
    /* One that began too early for the next window to see is taken as far as it goes. */
    bool too_long = match->text - scan->window < SCAN_WINDOW - 2 * SCAN_SPAN;
    if (!scan->is_last && !too_long && end > SCAN_WINDOW - SCAN_SPAN)
        return 0;
    search->resume = scan->position + (int64_t)end;
    return 1;
}

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r';
}

char *scan_quote(const struct scan *scan, const char *at)
{
    const char *start = at;
    while (start > scan->window && !ends_line(start[-1]) && at - start < LONGEST_QUOTE / 2)
        start--;
    size_t length = 0;
    while (length < LONGEST_QUOTE && start + length < scan->window + scan->length &&
           !ends_line(start[length]))
        length++;
    struct text line = {0};
    text_append_utf8(&line, start, length);
    return text_take(&line);
}

void scan_free(struct scan *scan)
{
    free(scan->window);
}
