/* copies.h - remove the copies that no campaign holds any more. */
#pragma once

#include "campaign/table.h"
#include "store/store.h"

/* Starts as {0}. */
struct disposal {
    char *directory;
    struct counts released, held; /* versions, each with its number of campaigns */
    bool dry_run;
    int64_t bytes;
};

/* Within a transaction: the campaign gives up its copies, or would. */
void disposal_release(struct disposal *disposal, struct store *store, int64_t campaign);
/* Within a transaction, after the last of those. */
void disposal_prepare(struct disposal *disposal, struct store *store, const char *work_directory);
/* Beside the loop. */
int disposal_remove(struct disposal *disposal, struct error *err);
void disposal_clear(struct disposal *disposal);
