/* expression.h - evaluate the Lua of `derive` and `exclude`, in confinement.
 * Expressions see their variables and a few pure functions. */
#pragma once

#include "campaign/json.h"

struct evaluator;

struct evaluator *evaluator_create(void);
void evaluator_destroy(struct evaluator *evaluator);

/* `values` maps names to texts, of which numbers and true and false are read as such.
 * Returns a boolean or a text, in which a whole number has no fraction. NULL on failure,
 * after which the evaluator must not run again. */
json_object *evaluator_run(struct evaluator *evaluator, const char *expression, json_object *values,
                           struct error *err);
