#include "agent/process/steps.h"

#include "campaign/clock.h"
#include "model/scheduler.h"

#include <math.h>
#include <unistd.h>

/* Seconds. A scheduler may itself take a minute to give up on a step. */
#define STEP_PATIENCE 90.0
/* Its controller serves the whole site, so the questions come ever more slowly. */
#define FIRST_PAUSE 0.1
#define LONGEST_PAUSE 8.0

int steps_cancel(struct supervisor *supervisor, const char *job_id, char *const *environment,
                 struct error *err)
{
    const struct agent_side *side = scheduler_around(environ)->agent;
    double end = fmin(clock_monotonic() + STEP_PATIENCE, supervisor->deadline);
    double pause = FIRST_PAUSE;
    while (side->cancel_steps && side->cancel_steps(job_id, environment, err) < 0) {
        if (err->kind == ERROR_NOT_FOUND || clock_monotonic() + pause > end)
            return error_prefix(err, "cannot confirm that the ranks of an ended run are gone");
        if (supervisor_signalled(supervisor, pause))
            break;
        pause = fmin(2 * pause, LONGEST_PAUSE);
    }
    return 0;
}
