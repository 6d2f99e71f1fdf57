/* ruling.h - the verdict on a new configuration beside its base, from its values and its failures.
 * Comparisons and histories both come through here. */
#pragma once

#include "campaign/json.h"
#include "stats/failures.h"
#include "stats/offsets.h"

struct pair_verdict {
    const char *name;
    const char *predicate; /* "3 are ..." */
    bool regression;       /* it fails the gate */
};

enum { PAIR_VERDICT_COUNT = 8 };
/* The worst first. */
extern const struct pair_verdict pair_verdicts[PAIR_VERDICT_COUNT];

struct ruling {
    bool added;          /* there is no base */
    const char *absence; /* why the new side has nothing to judge, or NULL */
    char *unreproduced;  /* how the base, a twin, differs from its stored result, or NULL */
    struct comparison comparison;
    struct allowance allowance;
    struct failure_pair failures;
    bool failing; /* set by rulings_weigh */
};

/* With nothing measured. */
struct ruling ruling_start(void);
/* Corrects for there being several. `challengers` is 0 unless they come from duels. */
void rulings_weigh(struct ruling *rulings, size_t count, size_t challengers,
                   struct verdict_terms terms);

/* One of the names above. */
const char *ruling_verdict(const struct ruling *ruling, struct verdict_terms terms);
/* Adds `reason`, `ratio`, `difference` and `offset`. */
void ruling_describe(json_object *view, const struct ruling *ruling, struct verdict_terms terms);
