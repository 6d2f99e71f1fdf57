/* restore.h - put a backup in the database's place. */
#pragma once

#include "campaign/error.h"

/* The caller holds the lock. The database that it replaces is kept under another name, and stays
 * in place unless the backup is sound. */
int restore_backup(const char *backup, const char *state_directory, struct error *err);
