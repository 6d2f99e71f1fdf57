/* survey.h - hold a plan against the real machine, before anything is stored or queued. */
#pragma once

#include "core/plan/plan.h"
#include "launch/preview.h"
#include "model/scheduler.h"
#include "planner/snapshot.h"

struct survey {
    const struct scheduler *scheduler;
    const char *base;
    json_object *sites; /* answers so far, as each costs a call to the scheduler */
};

/* As the `describe` of struct surroundings. */
int survey_site(struct survey *survey, json_object *where, struct site *site, struct error *err);

/* Checks that the files exist and that the scheduler would take each request. Pins the files
 * in the same pass. */
int survey_plan(const struct survey *survey, struct plan *plan, struct preview *preview,
                struct snapshot *snapshot, struct error *err);
