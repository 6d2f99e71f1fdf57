/* detach.h - cut the agent loose from whoever started it. */
#pragma once

#include "campaign/error.h"

/* Makes standard input /dev/null and closes all that was inherited beyond the first three. */
void detach_descriptors(void);

/* Goes on in a child with a session of its own, and returns the descriptor for detach_confirm.
 * The parent exits: with status 0 once it has printed what is confirmed, else with 1. A process
 * between the two stays, to kill what the child leaves if a signal ends it. */
int detach_process(struct error *err);
/* Also closes the descriptor. */
void detach_confirm(int fd, const char *identity);
