#include "core/decisions/states.h"

#include "campaign/text.h"

#include <math.h>

const char *const command_names[COMMAND_COUNT] = {"cancel", "pause", "resume", "retry", "extend"};

/* A command's outcome in each state, unless it is refused there. */
#define TO(a, b, c, d, e, f)                                                                       \
    {                                                                                              \
        CAMPAIGN_##a, CAMPAIGN_##b, CAMPAIGN_##c, CAMPAIGN_##d, CAMPAIGN_##e, CAMPAIGN_##f         \
    }
/* clang-format off */
static const enum campaign_state transitions[COMMAND_COUNT][CAMPAIGN_STATE_COUNT] = {
    /* From                queued     running    paused     done    failed  cancelled */
    [COMMAND_CANCEL] = TO(CANCELLED, CANCELLED, CANCELLED, DONE,   FAILED, CANCELLED),
    [COMMAND_PAUSE]  = TO(PAUSED,    PAUSED,    PAUSED,    DONE,   FAILED, CANCELLED),
    [COMMAND_RESUME] = TO(QUEUED,    RUNNING,   QUEUED,    DONE,   FAILED, CANCELLED),
    [COMMAND_RETRY]  = TO(QUEUED,    RUNNING,   PAUSED,    QUEUED, QUEUED, QUEUED),
    [COMMAND_EXTEND] = TO(QUEUED,    RUNNING,   PAUSED,    QUEUED, QUEUED, QUEUED),
};
/* clang-format on */

/* Even a campaign that is done may be retried, for its failed profiles. */
static const char *const refusals[COMMAND_COUNT][CAMPAIGN_STATE_COUNT] = {
    [COMMAND_CANCEL][CAMPAIGN_DONE] = "there is nothing to cancel",
    [COMMAND_CANCEL][CAMPAIGN_FAILED] = "there is nothing to cancel",
    [COMMAND_PAUSE][CAMPAIGN_DONE] = "there is nothing to pause",
    [COMMAND_PAUSE][CAMPAIGN_FAILED] = "there is nothing to pause",
    [COMMAND_PAUSE][CAMPAIGN_CANCELLED] = "there is nothing to pause",
    [COMMAND_RESUME][CAMPAIGN_DONE] = "use extend for more runs",
    [COMMAND_RESUME][CAMPAIGN_FAILED] = "use retry to take it up again",
    [COMMAND_RESUME][CAMPAIGN_CANCELLED] = "use retry to take it up again",
};

bool campaign_has_ended(enum campaign_state state)
{
    return state >= CAMPAIGN_DONE;
}

void campaign_enter(struct campaign *campaign, enum campaign_state state, const char *reason,
                    double now)
{
    if (state == campaign->state)
        return;
    campaign->state = state;
    campaign->reason = arena_text(&campaign->arena, reason);
    campaign->ended = campaign_has_ended(state) ? now : NAN;
}

int campaign_obey(enum campaign_state *state, enum command command, struct error *err)
{
    if (refusals[command][*state])
        return error_set(err, ERROR_CONFLICT, "it %s %s, so %s",
                         *state == CAMPAIGN_FAILED ? "has" : "is", campaign_state_names[*state],
                         refusals[command][*state]);
    *state = transitions[command][*state];
    return 0;
}

enum job_stop job_stop_for(enum campaign_state state, bool is_stopped, enum job_stop so_far)
{
    /* A signal cannot be taken back, but a pause that the agent has not seen yet can. */
    if (state == CAMPAIGN_CANCELLED || so_far == STOP_NOW)
        return STOP_NOW;
    return state == CAMPAIGN_PAUSED || is_stopped ? STOP_AFTER_RUN : STOP_NONE;
}

enum campaign_state campaign_state_for(enum campaign_state state, struct workload workload)
{
    if (campaign_has_ended(state) || (workload.open && !workload.stopped) || workload.active_jobs)
        return state;
    return workload.given_up || workload.stopped ? CAMPAIGN_FAILED : CAMPAIGN_DONE;
}

void campaign_conclude(struct campaign *campaign, struct workload workload, double now)
{
    enum campaign_state state = campaign_state_for(campaign->state, workload);
    AUTO_FREE char *reason = NULL;
    if (workload.starved && campaign_has_ended(state))
        reason = xformat("its budget of %g core-hours ran out", campaign->settings.budget);
    else if (state == CAMPAIGN_FAILED)
        reason = workload.configurations == 1
                     ? xstrdup("its configuration could not get its runs")
                     : xformat("%d of %d configurations could not get their runs",
                               workload.given_up, workload.configurations);
    campaign_enter(campaign, state, reason, now);
}

int campaign_job_room(enum campaign_state state, struct workload workload, int max_jobs)
{
    bool going = (state == CAMPAIGN_QUEUED || state == CAMPAIGN_RUNNING) && !workload.stopped;
    return going && workload.active_jobs < max_jobs ? max_jobs - workload.active_jobs : 0;
}
