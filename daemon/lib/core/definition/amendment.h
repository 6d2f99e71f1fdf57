/* amendment.h - change how a stored definition is read, and nothing of what it runs.
 * All definitions here are normalised. */
#pragma once

#include "campaign/json.h"
#include "model/settings.h"

struct amendment {
    json_object *stored;
    /* The campaign file before --set and further values, or NULL if that is not known. */
    json_object *written;
};

/* A copy of the stored definition that is read as `file` says. A file without a command replaces
 * only the keys that it has. NULL if it would change what runs. */
json_object *amendment_apply(struct amendment origin, json_object *file, struct error *err);
/* Fails if `amended` runs anything else than `before`. */
int amendment_check(json_object *before, json_object *amended, struct error *err);

/* What a further amendment is to take as `written`. */
json_object *amendment_as_written(struct amendment origin, json_object *amended);

struct reading_change_list amendment_changes(json_object *stored, json_object *amended,
                                             struct arena *arena);
