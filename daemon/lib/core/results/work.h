/* work.h - how the work of a run grows with the job, as a total rate shows: see
 * docs/statistics.md. */
#pragma once

#include "core/results/figures.h"

/* The work at one scale over that at its reference. */
struct work_growth {
    double factor;   /* NAN if nothing tells it */
    double error;    /* as a fraction */
    bool is_as_said; /* by `scaling` */
};

/* Both peers are those of the primary metric. `family` names the timers that stand for the whole
 * run if no other time does; NULL is the first there is. */
struct work_growth work_growth(const struct settings *settings, struct reading_source source,
                               const struct peer *self, const struct peer *reference,
                               const char *family);
