/* site_script.h - take what `slurm.options` and `slurm.script` say into a variant's definition. */
#pragma once

#include "core/plan/plan.h"

/* Options win over the definition's `slurm` keys, and those over the script's. Sizes, launcher and
 * command are only defaults. Afterwards `slurm.script` is the script's text with the agent in it,
 * and its place is the script's name; `slurm.sets_threads` says that OMP_NUM_THREADS is the
 * script's to set. `definition` shares its nodes, and none of those changes. */
int site_script_adopt(const struct plan *plan, json_object *definition, struct error *err);

/* Whether the definition, or a variant of it, has either key. */
bool site_script_wanted(json_object *definition);
