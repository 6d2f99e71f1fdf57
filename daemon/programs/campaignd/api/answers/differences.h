/* differences.h - what differed between two configurations, apart from their results.
 * Of the environment it knows only what their definitions set. */
#pragma once

#include "campaign/json.h"
#include "store/store.h"

struct origin {
    int64_t campaign;
    int position;
};

/* [{what, base, new}], each with the texts that only that side has. `machines` is an object, empty
 * at first, that saves reading a job twice. */
json_object *differences_between(struct store *store, struct origin base, struct origin new,
                                 json_object *machines);
