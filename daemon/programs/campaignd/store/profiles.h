/* profiles.h - the digests of profiled runs, which are stored as the agent wrote them. */
#pragma once

#include "model/profile.h"
#include "store/runs.h"

/* Refuses, with false, what is malformed or beyond the limits of model/profile.h. */
bool store_add_profile(struct store *store, int64_t campaign, const struct run *run,
                       const char *profile, const char *stacks);

/* The JSON of each of a configuration's profiles, or of their stacks. */
struct texts store_profiles(struct store *store, struct arena *arena, int64_t campaign,
                            int configuration, bool stacks);

struct profile_totals {
    int64_t done, expected;
};

struct profile_totals store_profile_totals(struct store *store, int64_t campaign);

/* The position in the `other` campaign of the profiled configuration with the same key, or -1. */
int store_twin_configuration(struct store *store, int64_t campaign, int position, int64_t other);
