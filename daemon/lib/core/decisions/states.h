/* states.h - the decisions that move a campaign from state to state. */
#pragma once

#include "model/stored.h"

enum command {
    COMMAND_CANCEL,
    COMMAND_PAUSE,
    COMMAND_RESUME,
    COMMAND_RETRY,
    COMMAND_EXTEND,
    COMMAND_COUNT
};

extern const char *const command_names[COMMAND_COUNT];

bool campaign_has_ended(enum campaign_state state);
/* Changes the campaign's state, with the fields that go with it. */
void campaign_enter(struct campaign *campaign, enum campaign_state state, const char *reason,
                    double now);

/* Applies a user's command to `*state`. Repeating one is harmless. */
int campaign_obey(enum campaign_state *state, enum command command, struct error *err);

/* What a job is asked once its campaign is in this state, and perhaps stopped by a pattern. */
enum job_stop job_stop_for(enum campaign_state state, bool is_stopped, enum job_stop so_far);

/* The state that the work left implies. */
enum campaign_state campaign_state_for(enum campaign_state state, struct workload workload);
/* Enters that state, and says why unless all went well. */
void campaign_conclude(struct campaign *campaign, struct workload workload, double now);
/* How many more jobs may enter the queue now. */
int campaign_job_room(enum campaign_state state, struct workload workload, int max_jobs);
