/* ruling.h - the verdict on a new configuration beside its base, from its values and its failures.
 * Comparisons and histories both come through here. */
#pragma once

#include "model/comparison.h"
#include "stats/failures.h"
#include "stats/offsets.h"

struct ruling {
    bool added;               /* there is no base */
    const char *absence;      /* why the new side has nothing to judge, or NULL */
    const char *unreproduced; /* how the base, a twin, differs from its stored result, or NULL */
    struct comparison comparison;
    struct allowance allowance;
    struct failure_pair failures;
    bool failing; /* set by rulings_weigh */
};

/* Corrects for there being several. `challengers` is 0 unless their test is sequential. */
void rulings_weigh(struct ruling *rulings, size_t count, size_t challengers,
                   struct verdict_terms terms);

enum verdict ruling_verdict(const struct ruling *ruling, struct verdict_terms terms);
struct contrast ruling_contrast(struct arena *arena, const struct ruling *ruling,
                                struct verdict_terms terms);
