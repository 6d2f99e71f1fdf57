/* extension.h - ask for more runs of a configuration. */
#pragma once

#include "core/decisions/progress.h"

/* 0 is "not given". Either `by`, or `repetitions`, or one or both of the others. */
struct extension {
    int by;
    int repetitions;
    double precision;
    int max;
    double core_hours; /* a new budget, alone or beside any of those */
};

int extension_read(json_object *body, struct extension *extension, struct error *err);

/* The rule after the extension. It never takes away runs that a configuration has. */
struct rule extension_apply(struct extension extension, struct rule rule,
                            const struct progress *progress, enum standing standing);
