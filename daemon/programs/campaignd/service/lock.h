/* lock.h - one daemon to a state directory, even across login nodes. */
#pragma once

#include "campaign/error.h"

/* Returns the descriptor that holds the lock, or -1 with a message that names its holder. */
int lock_take(const char *state_directory, struct error *err);
void lock_release(int fd);
