/* steps.h - the steps of plan_build, in their order. Those for requests are in request.h. */
#pragma once

#include "core/plan/plan.h"

/* Each of these reads the keys that hold for the whole campaign. */
int settings_read(struct plan *plan, struct key_scope *campaign, struct error *err);
int goal_read(struct plan *plan, struct key_scope *campaign, struct error *err);

/* Gives the configuration its build's number, and the placeholder build_dir. `known` holds the
 * builds so far. */
int builds_assign(struct plan *plan, struct configuration *configuration, struct counts *known,
                  struct error *err);
/* Completes the spec and the rule. */
int spec_build(const struct plan *plan, struct configuration *configuration,
               struct key_scope *scope, struct error *err);
/* Fills in the spec's `profile`, with `tool` and `runs`. With `tool: none` it gets none. */
int profile_resolve(struct configuration *configuration, struct key_scope *scope,
                    struct error *err);

int settings_list_metrics(struct plan *plan, struct error *err);

/* Sets each configuration's series, scale, reference and ranking. */
int series_assign(struct plan *plan, const struct key_scope *campaign, struct error *err);
/* Each configuration that the baseline has too gets a twin as its reference, with the old spec. */
int baseline_add(struct plan *plan, struct error *err);
/* Replaces the rules, references and rankings with those that the goal needs. */
int goal_apply(struct plan *plan, const struct key_scope *campaign, struct error *err);

/* Once the configurations have their groups. */
void goal_locate(struct plan *plan);
int spread_apply(struct plan *plan, struct error *err);
/* Warns of what a definition allows but its author is unlikely to mean. */
void lint_plan(struct plan *plan);
