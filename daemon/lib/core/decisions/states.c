#include "core/decisions/states.h"

#include "campaign/text.h"

#include <math.h>

const char *const command_names[COMMAND_COUNT] = {"cancel", "pause", "resume", "retry", "extend"};

struct transition {
    enum campaign_state next;
    const char *refusal;
};

static const struct transition transitions[COMMAND_COUNT][CAMPAIGN_STATE_COUNT] =
    {
        [COMMAND_CANCEL] =
            {
                [CAMPAIGN_QUEUED] = {.next = CAMPAIGN_CANCELLED},
                [CAMPAIGN_RUNNING] = {.next = CAMPAIGN_CANCELLED},
                [CAMPAIGN_PAUSED] = {.next = CAMPAIGN_CANCELLED},
                [CAMPAIGN_DONE] = {.refusal = "there is nothing to cancel"},
                [CAMPAIGN_FAILED] = {.refusal = "there is nothing to cancel"},
                [CAMPAIGN_CANCELLED] = {.next = CAMPAIGN_CANCELLED},
            },
        [COMMAND_PAUSE] =
            {
                [CAMPAIGN_QUEUED] = {.next = CAMPAIGN_PAUSED},
                [CAMPAIGN_RUNNING] = {.next = CAMPAIGN_PAUSED},
                [CAMPAIGN_PAUSED] = {.next = CAMPAIGN_PAUSED},
                [CAMPAIGN_DONE] = {.refusal = "there is nothing to pause"},
                [CAMPAIGN_FAILED] = {.refusal = "there is nothing to pause"},
                [CAMPAIGN_CANCELLED] = {.refusal = "there is nothing to pause"},
            },
        [COMMAND_RESUME] =
            {
                [CAMPAIGN_QUEUED] = {.next = CAMPAIGN_QUEUED},
                [CAMPAIGN_RUNNING] = {.next = CAMPAIGN_RUNNING},
                [CAMPAIGN_PAUSED] = {.next = CAMPAIGN_QUEUED},
                [CAMPAIGN_DONE] = {.refusal = "use extend for more runs"},
                [CAMPAIGN_FAILED] = {.refusal = "use retry to take it up again"},
                [CAMPAIGN_CANCELLED] = {.refusal = "use retry to take it up again"},
            },
        [COMMAND_RETRY] =
            {
                [CAMPAIGN_QUEUED] = {.next = CAMPAIGN_QUEUED},
                [CAMPAIGN_RUNNING] = {.next = CAMPAIGN_RUNNING},
                [CAMPAIGN_PAUSED] = {.next = CAMPAIGN_PAUSED},
                [CAMPAIGN_DONE] = {.next = CAMPAIGN_QUEUED}, /* for failed profiles */
                [CAMPAIGN_FAILED] = {.next = CAMPAIGN_QUEUED},
                [CAMPAIGN_CANCELLED] = {.next = CAMPAIGN_QUEUED},
            },
        [COMMAND_EXTEND] =
            {
                [CAMPAIGN_QUEUED] = {.next = CAMPAIGN_QUEUED},
                [CAMPAIGN_RUNNING] = {.next = CAMPAIGN_RUNNING},
                [CAMPAIGN_PAUSED] = {.next = CAMPAIGN_PAUSED},
                [CAMPAIGN_DONE] = {.next = CAMPAIGN_QUEUED},
                [CAMPAIGN_FAILED] = {.next = CAMPAIGN_QUEUED},
                [CAMPAIGN_CANCELLED] = {.next = CAMPAIGN_QUEUED},
            },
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
    const struct transition *transition = &transitions[command][*state];
    if (transition->refusal)
        return error_set(err, ERROR_CONFLICT, "it %s %s, so %s",
                         *state == CAMPAIGN_FAILED ? "has" : "is", campaign_state_names[*state],
                         transition->refusal);
    *state = transition->next;
    return 0;
}

enum job_stop job_stop_for(enum campaign_state state, enum job_stop so_far)
{
    /* A signal cannot be taken back, but a pause that the agent has not seen yet can. */
    if (state == CAMPAIGN_CANCELLED || so_far == STOP_NOW)
        return STOP_NOW;
    return state == CAMPAIGN_PAUSED ? STOP_AFTER_RUN : STOP_NONE;
}

enum campaign_state campaign_state_for(enum campaign_state state, struct workload workload)
{
    if (campaign_has_ended(state) || workload.open || workload.active_jobs)
        return state;
    return workload.given_up ? CAMPAIGN_FAILED : CAMPAIGN_DONE;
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
    bool going = state == CAMPAIGN_QUEUED || state == CAMPAIGN_RUNNING;
    return going && workload.active_jobs < max_jobs ? max_jobs - workload.active_jobs : 0;
}
