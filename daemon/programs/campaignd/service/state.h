/* state.h - the state directory: one daemon to it, even across login nodes; and restoring it. */
#pragma once

#include "campaign/error.h"

/* Creates it if need be, and checks that it is this user's alone. */
int directory_claim(const char *path, struct error *err);

/* Returns the descriptor that holds the lock, or -1 with a message that names its holder. */
int lock_take(const char *state_directory, struct error *err);
void lock_release(int fd);

/* Under the lock. The database that it replaces is kept under another name, and stays
 * in place unless the backup is sound. */
int restore_backup(const char *backup, const char *state_directory, struct error *err);
