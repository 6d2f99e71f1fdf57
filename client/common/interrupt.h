/* interrupt.h - Ctrl-C, put off until the user has been told what it leaves behind. */
#pragma once

#include <stdbool.h>

/* From now on the first Ctrl-C is only noted. A second one ends the program. */
void interrupt_defer(void);
bool interrupted(void);
/* Sleeps, but not past a Ctrl-C. */
void interruptible_sleep(int milliseconds);
/* Dies of a noted Ctrl-C, so that a shell loop around us stops too. */
void interrupt_deliver(void);
