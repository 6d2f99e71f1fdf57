/* settle.h - what the end of a job means. The journal decides; the scheduler only explains. */
#pragma once

#include "core/decisions/states.h"
#include "model/scheduler.h"

/* How often in a row a configuration gets another job after losing one, unless `retries` says. */
enum { DEFAULT_RETRIES = 2 };

struct job_facts {
    const struct scheduler *scheduler; /* NULL if it has never had the job */
    enum job_stop stop;
    bool is_paused;             /* its campaign, by now */
    const char *refusal;        /* why the job could not be submitted at all, or NULL */
    bool withdrawn;             /* the daemon chose to claim it, or died while submitting it */
    bool started;               /* an agent claimed it */
    enum end_reason end_reason; /* from the journal's last event, if it has one */
    const char *end_error;
    const char *log;             /* the end of its own output, or NULL */
    const char *scheduler_state; /* may be empty */
    bool cancelled_in_scheduler; /* and not by the daemon */
    bool requeued;               /* it was pending again after it had started */
    bool forgotten;              /* the scheduler had dropped it before its journal ended */
    const char *unanswered;      /* why its submission had no answer, if it never turned up */
    const char *storage_fault;   /* its directory could not be written as it ended */
    bool cut_a_run;              /* it ended in the middle of one */
    bool achieved;               /* it finished a run or a build */
};

enum blame {
    BLAME_NONE,
    BLAME_SUSPECT, /* the configuration whose run was cut short has lost a job */
    BLAME_ALL,     /* so has each that is still open */
    BLAME_FATAL,   /* they are given up at once */
};

struct settlement {
    enum job_state state;
    enum blame blame;
    bool pause_campaign;
    bool forgives;       /* the runs that failed last may have failed with the job */
    const char *warning; /* the code under which the campaign shows the reason, or NULL */
    char reason[1200];   /* empty if all went well */
};

struct settlement job_settlement(const struct job_facts *facts);
