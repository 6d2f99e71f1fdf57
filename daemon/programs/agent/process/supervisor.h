/* supervisor.h - run one process at a time to its end: time it, copy its output into logs, stop
 * it when it must, and leave nothing of it behind. Also the agent's only way to wait, so that a
 * signal cuts every wait short. */
#pragma once

#include "agent/output/log.h"
#include "agent/process/children.h"

struct supervisor {
    int signals;
    int signal;          /* the first that asked us to end, or 0 */
    double deadline;     /* of the job, on the monotonic clock; may be infinite */
    double last_grace;   /* seconds between TERM and KILL when the job is ending */
    struct pids keepers; /* see keeper_run */
    /* Children of the shell that became us. They count as keepers, but outlive the job. */
    struct pids inherited;
};

struct task {
    struct spawn spawn;
    struct log *output, *errors;
    double timeout;      /* seconds; 0 for none */
    int64_t most_output; /* bytes of both streams; 0 for the default */
};

enum ending_kind {
    ENDED_BY_ITSELF,
    ENDED_UNSTARTED, /* `cause` says why */
    ENDED_TIMEOUT,
    ENDED_FLOOD, /* it printed too much, as `cause` says */
    ENDED_DEADLINE,
    ENDED_SIGNAL,
    ENDED_FAULT, /* ours: its output could not be stored */
};

struct ending {
    enum ending_kind kind;
    int status; /* as from waitpid */
    double seconds;
    struct rusage usage;
    bool stragglers; /* it left processes running */
    bool untimed;    /* its work was theirs: see stragglers_end */
    bool fatal;      /* the job cannot go on, and `cause` says why */
    struct error cause;
};

/* We ended it for a limit of its own, and the job goes on. */
bool ending_is_at_limit(const struct ending *ending);

/* Makes this process a subreaper, and takes over its signals. */
int supervisor_open(struct supervisor *supervisor, struct error *err);
/* Kills all that we have started, keepers included. */
int supervisor_close(struct supervisor *supervisor, struct error *err);

void supervisor_run(struct supervisor *supervisor, const struct task *task, struct ending *ending);

/* For a script that may leave a server or a monitor running on purpose. A copy of the agent, its
 * keeper, runs it and stays as the subreaper of what it leaves. So those processes, however they
 * detach, are never taken for the stragglers of a run. Later output goes to `rest`.
 * Returns the keeper's pid if the task left something, else 0. */
pid_t keeper_run(struct supervisor *supervisor, const struct task *task, struct log *rest,
                 struct ending *ending);
/* Kills a keeper with all that it keeps. 0 is no keeper. */
int keeper_dismiss(struct supervisor *supervisor, pid_t keeper, struct error *err);

/* Waits that long, or until `fd` (if not negative) is readable or any signal comes. Returns
 * whether `fd` is readable. */
bool supervisor_wait(struct supervisor *supervisor, double seconds, int fd);
/* Waits that long unless we are asked to end, and returns whether we are. */
bool supervisor_signalled(struct supervisor *supervisor, double seconds);
