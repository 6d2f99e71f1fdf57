/* interrupt.c - notes SIGINT, and raises it again when the program is ready to end. */
#include "common/interrupt.h"

#include <poll.h>
#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t noted;

static void note(int number)
{
    (void)number;
    noted = 1;
}

void interrupt_defer(void)
{
    struct sigaction action = {.sa_handler = note, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
}

bool interrupted(void)
{
    return noted;
}

void interruptible_sleep(int milliseconds)
{
    if (!noted)
        poll(NULL, 0, milliseconds);
}

void interrupt_deliver(void)
{
    if (!noted)
        return;
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
}
