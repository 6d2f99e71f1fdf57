/* plan.h - from a normalised definition to everything that a campaign needs to run. */
#pragma once

#include "core/decisions/progress.h"
#include "core/plan/sweep.h"

enum { MOST_CONFIGURATIONS = 20000, MOST_RUNS = 10 * 1000 * 1000 };

struct configuration {
    const struct sweep *sweep;
    const struct point *point;
    json_object *spec;    /* what the agent runs: see docs/job-files.md */
    json_object *request; /* what it alone would ask of the scheduler */
    struct rule rule;
    int build; /* from 1; 0 for none */
    int group; /* the position of the request that it shares */

    double cores; /* that its job holds */

    int series;
    double scale;
    int reference; /* a position, or -1 */
    int ranking;   /* configurations with the same number are ranked together; -1 for none */
};

struct plan {
    const char *scheduler;
    const char *base;      /* the directory at which relative paths start */
    const char *directory; /* the campaign's own */
    json_object *baseline; /* of `submit --against`, or NULL: see baseline.h */
    struct sweep *sweeps;
    size_t sweep_count;
    struct configuration *configurations;
    size_t count;
    int build_count;
    json_object *settings; /* what holds for the whole campaign: see settings.h */
    json_object *warnings;
};

/* The scheduler that the definition asks for, or `automatic`. NULL on failure. */
const char *plan_scheduler(json_object *definition, const char *automatic, struct error *err);

/* The caller sets `scheduler`, `base`, `directory`, `baseline` and `warnings` in a zeroed plan,
 * which then owns that list, and frees it even after a failure. */
int plan_build(struct plan *plan, json_object *definition, const struct surroundings *surroundings,
               struct error *err);
void plan_free(struct plan *plan);

bool plan_has_warned(const struct plan *plan, const char *code);
