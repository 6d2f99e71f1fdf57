#include "agent/run/outage.h"

#include <signal.h>
#include <string.h>

/* The first sign that is found counts. */
static enum outage find_sign(const struct outage_sign *sign, const char *errors,
                             struct error *cause)
{
    for (; sign && sign->start; sign++) {
        for (const char *at = errors; (at = strstr(at, sign->start)); at++) {
            AUTO_FREE char *line = xstrndup(at, strcspn(at, "\n"));
            if (!strstr(line, sign->detail))
                continue;
            error_record(cause, ERROR_UNAVAILABLE, "the cluster could not carry out a run: %.300s",
                         line);
            return sign->outage;
        }
    }
    return OUTAGE_NONE;
}

enum outage outage_find(const struct scheduler *scheduler, const char *errors, struct error *cause)
{
    /* Open MPI 4, and 5 */
    static const struct outage_sign of_mpi[] = {
        {"ORTE has lost communication with a remote daemon", "", OUTAGE_ALLOCATION},
        {"PRTE has lost communication with a remote daemon", "", OUTAGE_ALLOCATION},
        {0},
    };
    enum outage outage = find_sign(scheduler->agent->outages, errors, cause);
    return outage ? outage : find_sign(of_mpi, errors, cause);
}

bool outage_was_suspended(void)
{
    /* While blocked it still wakes us, and then stays pending. */
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCONT);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return sigtimedwait(&set, NULL, &(struct timespec){0}) == SIGCONT;
}
