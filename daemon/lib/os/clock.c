#include "campaign/clock.h"

#include "campaign/memory.h"

#include <time.h>

static struct timespec read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time;
}

double clock_now(void)
{
    /* Whole milliseconds keep records short. */
    struct timespec time = read_clock(CLOCK_REALTIME);
    long long milliseconds = time.tv_sec * 1000LL + time.tv_nsec / 1000000;
    return (double)milliseconds / 1e3;
}

double clock_monotonic(void)
{
    struct timespec time = read_clock(CLOCK_MONOTONIC);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

char *clock_stamp(void)
{
    long long milliseconds = (long long)(clock_now() * 1000);
    char moment[32];
    struct tm parts;
    strftime(moment, sizeof moment, "%Y%m%dT%H%M%S",
             gmtime_r(&(time_t){milliseconds / 1000}, &parts));
    return xformat("%s.%03lldZ", moment, milliseconds % 1000);
}
