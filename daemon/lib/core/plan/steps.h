/* steps.h - the steps of plan_build, in their order. */
#pragma once

#include "core/plan/plan.h"

/* Each of these reads the keys that hold for the whole campaign. */
int settings_read(struct plan *plan, struct key_scope *campaign, struct error *err);
int goal_read(struct plan *plan, struct key_scope *campaign, struct error *err);

/* Options win over the definition's `slurm` keys, and those over the script's. Sizes, launcher and
 * command are only defaults. Afterwards `slurm.script` is the script's text with the agent in it,
 * and its place is the script's name; `slurm.sets_threads` says that OMP_NUM_THREADS is the
 * script's to set. `definition` shares its nodes, and none of those changes. */
int site_script_adopt(const struct plan *plan, json_object *definition, struct error *err);

/* Whether the definition, or a variant of it, has either key. */
bool site_script_wanted(json_object *definition);

/* Gives the configuration its build's number, and the placeholder build_dir. `known` holds the
 * builds so far. */
int builds_assign(struct plan *plan, struct configuration *configuration, struct counts *known,
                  struct error *err);
/* Completes the spec and the rule. */
int spec_build(const struct plan *plan, struct configuration *configuration,
               struct key_scope *scope, struct error *err);
/* Sets the configuration's request. Its spec is complete. */
int request_build(const struct plan *plan, struct configuration *configuration,
                  struct key_scope *scope, struct error *err);

int settings_list_metrics(struct plan *plan, struct error *err);

/* Sets each configuration's series, scale, reference and ranking. */
int series_assign(struct plan *plan, const struct key_scope *campaign, struct error *err);
/* Each configuration that the baseline has too gets a twin as its reference, with the old spec. */
int baseline_add(struct plan *plan, struct error *err);
/* For a goal that eliminates: gives each configuration its race, whose number is its ranking. */
int races_form(struct plan *plan, json_object *definition, struct error *err);
/* Replaces the rules, references and rankings with those that the goal needs. */
int goal_apply(struct plan *plan, const struct key_scope *campaign, struct error *err);

/* Gives configurations that can share a job one group, and its `cores`, and the settings the
 * groups' requests. Then spreads their runs over allocations. */
int requests_group(struct plan *plan, const struct key_scope *campaign, struct error *err);
/* Notes whether the goal's rivals share their jobs. */
void goal_locate(struct plan *plan);
/* Warns of what a definition allows but its author is unlikely to mean. */
void lint_plan(struct plan *plan);

/* The configurations' places in the list, in the order of their final positions: first those that
 * exist, where one that is not among them has -1, and then the new ones. */
struct integers final_order(const struct plan *plan);
