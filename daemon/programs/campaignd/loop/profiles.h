/* profiles.h - count profiled runs. Whatever goes wrong with them costs only the profile. */
#pragma once

#include "store/configurations.h"
#include "store/runs.h"

/* Takes in the journal's `event` for a profiled run, and adds the run. The caller saves the row. */
void profiles_record(struct store *store, int64_t campaign, struct configuration_row *row,
                     struct run *run, json_object *event);

/* It gets no further profiled run. A `cause` that is not NULL becomes a warning. */
void profiles_give_up(struct store *store, int64_t campaign, struct configuration_row *row,
                      const char *cause);
/* Takes up profiled runs that were given up. Returns whether there were any. */
bool profiles_reopen(struct configuration_row *row);
