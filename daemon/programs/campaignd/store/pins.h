/* pins.h - the versions of the files that campaigns measure, and the identities of their runs.
 * Maps of pins are as in docs/job-files.md. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"
#include "store/store.h"

struct pin_set {
    int64_t campaign;
    bool baseline;
    /* That of a job, which says on which kind of node; NULL for the pins that hold on all. */
    json_object *request;
};

/* The first pin of a path stands. A later one with the same version can only tell its role, or
 * bring a copy. */
void store_add_pins(struct store *store, struct pin_set set, json_object *pins);
json_object *store_pins(struct store *store, struct pin_set set);
/* The path of a pin that the identity contradicts, or NULL. */
char *store_pin_conflict(struct store *store, struct pin_set set, json_object *identity);

/* Holds a campaign's twins to the installed software that the baseline ran. */
void store_inherit_installed(struct store *store, int64_t campaign, int64_t baseline);
/* One of the campaign's own, or all for NULL. Inputs that its twins share with it go too. */
void store_drop_pin(struct store *store, int64_t campaign, const char *path);

/* Counts the versions of its copies in a map. With `release` it no longer holds them. */
void store_list_copies(struct store *store, int64_t campaign, bool release, json_object *versions);
/* From each version that any campaign holds, to their number. */
json_object *store_held_copies(struct store *store);

void store_add_identity(struct store *store, int64_t campaign, const char *id,
                        json_object *identity, const char *conflict);
json_object *store_identity(struct store *store, int64_t campaign, const char *id);
char *store_identity_conflict(struct store *store, int64_t campaign, const char *id);
