/* resemblance.h - how much of a pattern's plain text a line has, despite typos. No I/O.
 * Case, blanks and numbers do not count on either side. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MOST_PHRASES = 6, LONGEST_PHRASE = 64 };

/* A stretch of the pattern that stands for itself. */
struct phrase {
    int length;
    uint64_t places[256]; /* of each byte in it */
};

struct phrases {
    int count;
    struct phrase items[MOST_PHRASES];
};

/* Keeps the longest. */
void phrases_of_pattern(struct phrases *phrases, const char *pattern);

/* Writes what counts of a line, which is no longer than that, and returns its length. */
size_t resemblance_fold(const char *line, size_t length, char *folded);
/* Of a folded line: 0 if it has nothing of them, and their total length if it has all. */
int resemblance(const struct phrases *phrases, const char *folded, size_t length);
