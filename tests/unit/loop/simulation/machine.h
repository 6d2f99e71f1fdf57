/* machine.h - the login node: a clock, timers, threads and a disk that a seed controls. */
#pragma once

#include "loop/startup.h"

/* Fails the test, and says how to see this schedule again. */
#define require(condition) ((condition) ? (void)0 : machine_fail(#condition, __FILE__, __LINE__))
_Noreturn void machine_fail(const char *condition, const char *file, int line);

enum fault {
    FAULT_CRASH,
    FAULT_POWER_CUT,
    FAULT_DATABASE_FULL,
    FAULT_DIRECTORY_FULL,
    FAULT_STALL,
    FAULT_SUBMIT_LIMIT,
    FAULT_LOST_REQUEST,
    FAULT_LOST_REPLY,
    FAULT_LATE_ARRIVAL,
    FAULT_CONTROLLER_DOWN,
    FAULT_FORGOTTEN,
    FAULT_PURGED,
    FAULT_NODE,
    FAULT_PREEMPTED,
    FAULT_REQUEUED,
    FAULT_SCANCEL,
    FAULT_AGENT_CRASH,
    FAULT_TIME_LIMIT,
    FAULT_FAILED_RUN,
    FAULT_LATE_LINES,
    FAULT_DAMAGED_LINE,
    FAULT_USER,
    FAULT_COUNT,
};

/* Faults happen only this long, so that there is a time by which all must be well. */
enum { STORM_SECONDS = 150 };

extern struct machine {
    double now;
    bool traces;
    bool dead; /* the daemon is: whatever it still does has no effect */
    bool lost_power;
    struct engine engine;
    bool enabled[FAULT_COUNT];
    long struck[FAULT_COUNT]; /* in all schedules */
} machine;

/* From 0 to below the limit. */
double random_real(double limit);
int random_int(int limit);
/* Whether the fault happens now, given that it does with this probability when it is enabled. */
bool strikes(enum fault fault, double probability);
/* The same for a fault that lasts a while. */
bool prevails(enum fault fault, double probability);
/* For each of the daemon's effects: whether it has died before it. The world may move on first. */
bool machine_has_crashed(void);

/* Has the world outside the daemon do something after this many seconds. */
void machine_plan(double seconds, void (*act)(void *data), void *data);

/* Starts a schedule: an empty database, a choice of faults, and a running daemon. */
void machine_begin(uint64_t seed);
/* Until nothing is left to happen. A daemon that dies is started again. */
void machine_run(void);
void machine_end(void);
void machine_close(void);
