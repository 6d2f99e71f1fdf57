/* matches.h - the files that a wildcard matches, in memory that does not grow with their names. */
#pragma once

#include "campaign/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* `name` is as the wildcard spells it, and the file need not exist. Returns whether to go on. */
typedef bool match_visitor(void *context, const char *name, const char *path);

/* A relative wildcard starts at `directory`. Returns false if the visitor has ended it. */
bool matches_visit(const char *directory, const char *wildcard, match_visitor *visit,
                   void *context);

struct listed_file {
    uint64_t name_hash;
    int64_t size; /* -1 if only its name was taken */
    int64_t modified;
};
LIST_OF(listing, struct listed_file);

void listing_add(struct listing *listing, const char *name, int64_t size, int64_t modified,
                 struct arena *arena);
/* Between the last addition and the first search. */
void listing_sort(struct listing *listing);
/* Lends it, or gives NULL. */
const struct listed_file *listing_find(const struct listing *listing, const char *name);
