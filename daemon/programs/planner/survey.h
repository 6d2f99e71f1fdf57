/* survey.h - hold a plan against the real machine, before anything is stored or queued. */
#pragma once

#include "confined/expression.h"
#include "core/plan/plan.h"
#include "planner/snapshot.h"

TABLE_OF(site_answers, struct site_answer);

struct survey {
    const struct scheduler *scheduler;
    const char *base;
    struct arena *arena;
    struct named_text_list recalled; /* the `files` of the revision that runs again */

    struct text_map files;     /* templates and job scripts, by their paths in the definition */
    struct site_answers sites; /* so far, as each costs a call to the scheduler */
    struct evaluator evaluator;
};

/* They answer from this machine. The caller has set the survey's first four fields. */
struct surroundings survey_surroundings(struct survey *survey, bool dry_run);

/* Checks that the files exist, that the scheduler would take each request, and that the profilers
 * would work here. Pins the files in the same pass. */
int survey_plan(struct plan *plan, struct preview *preview, struct snapshot *snapshot,
                struct error *err);

/* Gives the specs and the settings their `result_files`, and warns if the plan's own jobs will
 * wait for each other. Returns the files of them all. */
struct result_file_list sharing_list_files(struct plan *plan);
