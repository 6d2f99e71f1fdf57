/* backup.h - copy the database while it is in use.
 * While it is frozen, all changes stay in the write-ahead log. So its file is one unchanging
 * state, which another thread can copy at any pace. */
#pragma once

#include "store/store.h"

#include <stdbool.h>

/* Call it outside any transaction. Lends the file's descriptor, which must not be closed. Fails
 * with ERROR_CONFLICT if it is frozen already. */
int store_freeze(struct store *store, struct error *err);
void store_thaw(struct store *store);

/* Copies a database, with its write-ahead log unless `log` is negative, into one private file.
 * That is checked and synced before it gets its name. Blocks; safe in any thread. */
int database_copy(int file, int log, const char *path, struct error *err);
