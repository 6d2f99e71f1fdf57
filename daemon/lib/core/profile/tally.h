/* tally.h - a sum for each text, in the order of first appearance. Starts as {0}. */
#pragma once

#include "campaign/json.h"

struct tally_entry {
    char *key;
    double sum;
};

struct tally {
    struct tally_entry *entries;
    size_t count;
    json_object *positions;
};

#define AUTO_TALLY __attribute__((cleanup(tally_free)))

/* Returns the entry's position, which is `count - 1` if it is new. */
size_t tally_add(struct tally *tally, const char *key, double amount);
/* The positions, largest sum first. The caller frees them. */
size_t *tally_order(const struct tally *tally);
void tally_free(struct tally *tally);
