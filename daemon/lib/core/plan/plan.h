/* plan.h - from a normalised definition to everything that a campaign needs to run. */
#pragma once

#include "core/plan/sweep.h"
#include "model/plan.h"
#include "model/scheduler.h"

enum { MOST_CONFIGURATIONS = 20000, MOST_RUNS = 10 * 1000 * 1000 };

struct configuration {
    const struct sweep *sweep;
    const struct point *point;
    struct spec spec;
    struct resource_request request; /* what it alone would ask of the scheduler */
    struct rule rule;
    int group;    /* the position of the request that it shares */
    double cores; /* that its job holds */

    int series;
    double scale;
    int reference; /* a position, or -1 */
    int ranking;   /* configurations with the same number are ranked together; -1 for none */
};
LIST_OF(configuration_list, struct configuration);

struct plan {
    /* Given by the caller. */
    struct arena *arena;
    struct warning_list *warnings;
    struct surroundings *surroundings;
    const struct scheduler *scheduler;
    const char *base;          /* the directory at which relative paths start */
    const char *directory;     /* the campaign's own */
    struct baseline *baseline; /* of `submit --against`, or NULL */
    struct texts existing;     /* of a campaign that grows: its configurations' keys, by position */
    struct integers references; /* and their references */
    struct named_text_list
        implied; /* the sizes that those keys lack, with the values that they had */

    struct sweep_list sweeps;
    struct configuration_list configurations;
    bool has_ranks; /* some variant gives a rank or node count */
    int build_count;
    json_object *kept_references; /* what scaling.reference has to say for those to stay; or NULL */
    struct settings settings;
};

#define plan_warn(plan, ...) add_warning((plan)->arena, (plan)->warnings, __VA_ARGS__)
#define plan_warn_once(plan, code, ...)                                                            \
    (FIND(*(plan)->warnings, code) ? NULL : plan_warn(plan, code, __VA_ARGS__))

/* The scheduler that the definition asks for, or `automatic`. NULL on failure. */
const struct scheduler *plan_scheduler(json_object *definition, const struct scheduler *automatic,
                                       struct error *err);

/* The plan points into the definition, and must be freed even after a failure. */
int plan_build(struct plan *plan, json_object *definition, struct error *err);
void plan_free(struct plan *plan);

/* Gives a dry run the cost that earlier campaigns suggest, and a warning if the budget is below it.
 * `lines` are its configurations. Of several precedents with one key, the last counts. */
void estimate_add(struct arena *arena, struct dry_run *plan, const char *lines,
                  struct precedent_list precedents);
