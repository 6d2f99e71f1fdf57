/* listener.h - the daemon's Unix socket. */
#pragma once

#include "campaign/error.h"

/* Binds a private socket, replacing one that nobody listens on. Returns it, or -1. */
int listener_open(const char *path, struct error *err);
/* The path of a listening socket, whoever opened it. The caller frees it. */
char *listener_path(int listener);
