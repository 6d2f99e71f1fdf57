/* states.h - the states of campaigns, jobs and builds, as the database and the API spell them. */
#pragma once

#include "model/record.h"

enum campaign_state {
    CAMPAIGN_QUEUED,
    CAMPAIGN_RUNNING,
    CAMPAIGN_PAUSED,
    CAMPAIGN_DONE,
    CAMPAIGN_FAILED,
    CAMPAIGN_CANCELLED,
    CAMPAIGN_STATE_COUNT,
};
ENUM_NAMES(campaign_state, CAMPAIGN_STATE_COUNT, "queued", "running", "paused", "done", "failed",
           "cancelled");

enum job_state {
    JOB_SUBMITTING,
    JOB_PENDING,
    JOB_RUNNING,
    JOB_DONE,
    JOB_FAILED,
    JOB_CANCELLED,
    JOB_STATE_COUNT
};
ENUM_NAMES(job_state, JOB_STATE_COUNT, "submitting", "pending", "running", "done", "failed",
           "cancelled");

/* What the user has asked of a job. */
enum job_stop { STOP_NONE, STOP_AFTER_RUN, STOP_NOW, JOB_STOP_COUNT };
ENUM_NAMES(job_stop, JOB_STOP_COUNT, "none", "after-run", "now");

enum build_state { BUILD_WAITING, BUILD_BUILDING, BUILD_DONE, BUILD_FAILED, BUILD_STATE_COUNT };
ENUM_NAMES(build_state, BUILD_STATE_COUNT, "waiting", "building", "done", "failed");
