/* strategy.h - plan how a campaign spends its runs: `goal`, `slurm.spread` and `slurm.pack`. */
#pragma once

#include "core/plan/plan.h"

/* Reads those keys and `budget` into the settings, before the configurations are built. */
int strategy_read(struct plan *plan, json_object *definition, struct error *err);

/* Once they have their series: sets their rules and references, and sorts them into jobs. */
int strategy_apply(struct plan *plan, json_object *definition, struct error *err);
