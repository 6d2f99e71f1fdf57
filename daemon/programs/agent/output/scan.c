#include "agent/output/scan.h"

#include <stdlib.h>
#include <unistd.h>

static int fill(struct scan *scan, struct error *err)
{
    int64_t left = scan->excerpt.length - scan->position;
    size_t wanted = left < SCAN_WINDOW ? (size_t)left : SCAN_WINDOW;
    if (!scan->window)
        scan->window = xcalloc(wanted + 1, 1);
    for (scan->length = 0; scan->length < wanted;) {
        ssize_t count = pread(scan->excerpt.fd, scan->window + scan->length, wanted - scan->length,
                              scan->excerpt.offset + scan->position + (int64_t)scan->length);
        if (count < 0)
            return error_errno(err, "cannot read the output");
        if (count == 0) {
            scan->excerpt.length = scan->position + (int64_t)scan->length;
            break;
        }
        scan->length += (size_t)count;
    }
    return 0;
}

/* Of the three spans that are kept, the last was too near the edge to trust, a match that ends
 * there may start in the second, and the first is what that match can look behind at. */
static int slide(struct scan *scan, struct error *err)
{
    size_t dropped = SCAN_WINDOW - 3 * SCAN_SPAN;
    scan->position += (int64_t)dropped;
    scan->resume = scan->resume > dropped + SCAN_SPAN ? scan->resume - dropped : SCAN_SPAN;
    return fill(scan, err);
}

int scan_next(struct scan *scan, struct pattern_match *match, struct error *err)
{
    if (!scan->window && fill(scan, err) < 0)
        return -1;
    for (;;) {
        bool is_last = scan->position + (int64_t)scan->length >= scan->excerpt.length;
        size_t end = scan->resume;
        int found = pattern_next(scan->pattern, scan->window, scan->length, &end, match, err);
        /* One that began too early for the next window to see is taken as far as it goes. */
        bool too_long = found > 0 && match->text - scan->window < SCAN_WINDOW - 2 * SCAN_SPAN;
        if (found < 0 || is_last || too_long || (found && end <= SCAN_WINDOW - SCAN_SPAN)) {
            scan->resume = end;
            return found;
        }
        if (slide(scan, err) < 0)
            return -1;
    }
}

void scan_free(struct scan *scan)
{
    free(scan->window);
    scan->window = NULL;
}
