/* expression.h - evaluate the Lua of `derive`, `exclude` and metrics, in confinement.
 * Expressions see their variables and a few pure functions. */
#pragma once

#include "confined/confinement.h"
#include "model/common.h"

struct variables {
    struct named_text_list values; /* numbers, true and false among them are read as such */
    /* NAN is nil. "a.b" is the member b of a table a, and "a." stands for its other members. */
    struct named_number_list numbers;
    bool are_real; /* whole values too, as a product of Lua's integers wraps around */
    bool *used;    /* unless NULL, is set for each of the numbers that is read */
};

enum expression_fault {
    FAULT_OF_VALUES, /* other values may not have it */
    FAULT_OF_TEXT,
    FAULT_UNKNOWN_NAME,
};

/* Starts as {0}. */
struct evaluator {
    lua_State *lua;                    /* from the first evaluation on */
    const struct variables *variables; /* of the evaluation in progress */
    enum expression_fault fault;       /* of the latest one, if it failed */
    char name[128];                    /* the last that it asked for in vain */
};
void evaluator_free(struct evaluator *evaluator);

/* The caller frees the result, in which a whole number has no fraction. NULL on failure. */
char *evaluator_run(struct evaluator *evaluator, const char *expression,
                    struct named_text_list values, bool *is_boolean, struct error *err);
/* ERROR_NOT_FOUND if it gives nil, or fails on a variable that is nil. */
int evaluator_number(struct evaluator *evaluator, const char *expression,
                     const struct variables *variables, double *result, struct error *err);
