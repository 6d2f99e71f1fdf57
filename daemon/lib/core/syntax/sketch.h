/* sketch.h - a pattern's groups, and roughly what it matches between them. */
#pragma once

#include "campaign/arena.h"

#include <stdbool.h>

/* A sketch has a literal as it is, a blank for any blanks, and these for the rest. */
enum mark {
    MARK_DIGIT = 1, /* \d, or a class with digits */
    MARK_FIELD,     /* \S, or a class of all but some */
    MARK_WORD,      /* \w */
    MARK_ANY,       /* the dot */
    MARK_OTHER,     /* any other class, and | */
    MARK_OPEN,      /* the start of a group */
    MARK_OPTIONAL,  /* after what may be absent */
};

struct bracket {
    size_t open, body, close; /* positions in the source */
    int parent, branch;       /* the bracket around it or -1, and which alternative of that */
    int number;               /* 0 unless it captures */
    const char *name;
    bool is_referred_to;
};

struct sketch {
    struct arena arena;
    const char *source;
    size_t length;
    char *marks; /* for each byte of the source; 0 where there is nothing to say */
    LIST_OF(brackets, struct bracket) brackets;
    bool is_intricate; /* it has verbs, recursion, comments or an open quote */
};

#define AUTO_SKETCH __attribute__((cleanup(sketch_free)))
struct sketch sketch_of(const char *source);
void sketch_free(struct sketch *sketch);

/* The marks between two positions, without those in `omitted`. The sketch owns them. */
const char *sketch_between(struct sketch *sketch, size_t from, size_t to, const char *omitted);
/* Whether they are in different alternatives. */
bool brackets_exclude(const struct sketch *sketch, const struct bracket *a,
                      const struct bracket *b);
