/* supervisor.h - whoever started the daemon and waits to hear from it: systemd, or the shell of
 * --detach. Without either, all of this does nothing. */
#pragma once

#include "campaign/error.h"

/* Goes on in a child with a session of its own. The parent exits once that is ready, with 0, or
 * has failed, with 1. */
int supervisor_detach(struct error *err);
/* The listening socket that systemd has passed, or -1. */
int supervisor_socket(void);
/* A detached daemon's messages go to `log_path` from here on. */
int supervisor_ready(const char *log_path, struct error *err);
void supervisor_stopping(void);
