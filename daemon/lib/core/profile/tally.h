/* tally.h - a sum for each text, in the order of first appearance. Starts as {0}.
 * One that was decoded lies in its arena, and can only be read. */
#pragma once

#include "model/profiling.h"

#define AUTO_TALLY __attribute__((cleanup(tally_free)))

/* Returns the position in `sums`, which is the last if the key is new. */
size_t tally_add(struct tally *tally, const char *key, double amount);
/* The same, but lends the sum until the next key is added. */
double *tally_sum(struct tally *tally, const char *key);
/* The positions, largest sum first. The caller frees them. */
size_t *tally_order(const struct tally *tally);
void tally_free(struct tally *tally);
