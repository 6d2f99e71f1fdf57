/* resemblance.h - how much of a pattern's plain text a line has, despite typos. No I/O.
 * Case, blanks and numbers do not count on either side. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MOST_WORDINGS = 6, LONGEST_WORDING = 64 };

/* A stretch of the pattern that stands for itself. */
struct wording {
    int length;
    uint64_t places[256]; /* of each byte in it */
};

struct wordings {
    int count;
    struct wording items[MOST_WORDINGS];
};

/* Keeps the longest. */
void wordings_of_pattern(struct wordings *wordings, const char *pattern);

/* Writes what counts of a line, which is no longer than that, and returns its length. */
size_t resemblance_fold(const char *line, size_t length, char *folded);
/* Of a folded line: 0 if it has nothing of them, and their total length if it has all. */
int resemblance(const struct wordings *wordings, const char *folded, size_t length);
