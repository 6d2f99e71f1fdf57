#include "agent/run/outage.h"

#include "campaign/text.h"

#include <signal.h>
#include <string.h>

#define SRUN "srun: error: "

/* How a line starts, and what else it holds. The first that is found counts. */
static const struct {
    const char *start, *detail;
    enum outage outage;
} signs[] = {
    {SRUN "Task launch for", "failed on node", OUTAGE_ALLOCATION},
    {SRUN "Node failure on", "", OUTAGE_ALLOCATION},
    {SRUN "Slurm job", "has expired", OUTAGE_ALLOCATION},
    {SRUN "Unable to", "Invalid job id", OUTAGE_ALLOCATION},
    {SRUN "Unable to", "already completing", OUTAGE_ALLOCATION},
    {SRUN "Unable to create step", "Step limit reached", OUTAGE_ALLOCATION},
    {SRUN "Unable to confirm allocation", "", OUTAGE_PASSING},
    {SRUN "Unable to create step", "contact slurm controller", OUTAGE_PASSING},
    {SRUN "Unable to create step", "Socket timed out", OUTAGE_PASSING},
    {SRUN "Unable to create step", "Zero Bytes", OUTAGE_PASSING},
    /* Open MPI 4, and 5 */
    {"ORTE has lost communication with a remote daemon", "", OUTAGE_ALLOCATION},
    {"PRTE has lost communication with a remote daemon", "", OUTAGE_ALLOCATION},
};

enum outage outage_find(const char *errors, struct error *cause)
{
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        for (const char *at = errors; (at = strstr(at, signs[i].start)); at++) {
            AUTO_FREE char *line = xstrndup(at, strcspn(at, "\n"));
            if (!strstr(line, signs[i].detail))
                continue;
            error_record(cause, ERROR_UNAVAILABLE, "the cluster could not carry out a run: %.300s",
                         line);
            return signs[i].outage;
        }
    }
    return OUTAGE_NONE;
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
