/* precedents.h - what earlier campaigns have to say to a new one. */
#pragma once

#include "model/plan.h"
#include "store/store.h"

/* The configurations that the experiment's recent campaigns have run, oldest first. */
struct precedent_list store_precedents(struct store *store, struct arena *arena,
                                       const char *experiment);

struct baseline store_baseline(struct store *store, struct arena *arena, int64_t campaign);
