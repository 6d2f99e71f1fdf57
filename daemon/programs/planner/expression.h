/* expression.h - evaluate the Lua of `derive` and `exclude`, in confinement.
 * Expressions see their variables and a few pure functions. */
#pragma once

#include "formats/common/confinement.h"
#include "model/common.h"

/* Starts as {0}. */
struct evaluator {
    lua_State *lua;                /* from the first evaluation on */
    struct named_text_list values; /* of the evaluation in progress */
    char unknown[64];              /* the name that it asked for in vain */
};

/* Numbers, true and false among the `values` are read as such. The caller frees the result, in
 * which a whole number has no fraction. NULL on failure, after which the evaluator must not run
 * again. */
char *evaluator_run(struct evaluator *evaluator, const char *expression,
                    struct named_text_list values, bool *is_boolean, struct error *err);
