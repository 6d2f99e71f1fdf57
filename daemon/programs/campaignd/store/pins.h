/* pins.h - the versions of the files that campaigns measure, and the identities of their runs. */
#pragma once

#include "campaign/table.h"
#include "model/identity.h"
#include "model/request.h"
#include "store/store.h"

struct pin_set {
    int64_t campaign;
    bool baseline;
    /* That of a job, which says on which kind of node; NULL for the pins that hold on all. */
    const struct resource_request *request;
};

/* The first pin of a path stands. A later one with the same version can only tell its role, or
 * bring a copy. */
void store_add_pins(struct store *store, struct pin_set set, struct pin_list pins);
/* Of two with the same path, the later counts. */
struct pin_list store_pins(struct store *store, struct pin_set set, struct arena *arena);
/* The path of a pin that the identity contradicts, or NULL. */
char *store_pin_conflict(struct store *store, struct pin_set set, const struct identity *identity);

/* Holds a campaign's twins to the installed software that the baseline ran. */
void store_inherit_installed(struct store *store, int64_t campaign, int64_t baseline);
/* One of the campaign's own, or all for NULL. Inputs that its twins share with it go too. */
void store_drop_pin(struct store *store, int64_t campaign, const char *path);

/* Counts the versions of its copies. With `release` it no longer holds them. */
void store_list_copies(struct store *store, int64_t campaign, bool release,
                       struct counts *versions);
/* From each version that any campaign holds, to their number. */
struct counts store_held_copies(struct store *store);

void store_add_identity(struct store *store, int64_t campaign, const char *id,
                        const struct identity *identity, const char *conflict);
/* If there is none it gives a blank one, and false. */
bool store_identity(struct store *store, int64_t campaign, const char *id, struct arena *arena,
                    struct identity *identity);
char *store_identity_conflict(struct store *store, int64_t campaign, const char *id);
