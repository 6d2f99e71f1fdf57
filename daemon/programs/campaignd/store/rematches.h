/* rematches.h - the campaigns that were submitted `--against` another. */
#pragma once

#include "model/spec.h"
#include "store/store.h"

/* The first after `after` that has this baseline, or 0. */
int64_t store_next_rematch(struct store *store, int64_t baseline, int64_t after);
/* Replaces a twin's spec by one that holds more. */
void store_amend_spec(struct store *store, int64_t campaign, int position, const struct spec *spec);
