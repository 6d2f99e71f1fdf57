/* expression.h - evaluate the Lua of `derive` and `exclude`, in confinement.
 * Expressions see their variables and a few pure functions. */
#pragma once

#include "model/common.h"

struct evaluator;

struct evaluator *evaluator_create(void);
void evaluator_destroy(struct evaluator *evaluator);

/* Numbers, true and false among the `values` are read as such. The caller frees the result, in
 * which a whole number has no fraction. NULL on failure, after which the evaluator must not run
 * again. */
char *evaluator_run(struct evaluator *evaluator, const char *expression,
                    struct named_text_list values, bool *is_boolean, struct error *err);
