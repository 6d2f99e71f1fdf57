#include "stats/sequential.h"

#include "campaign/memory.h"
#include "stats/compare.h"

#include <math.h>

static const size_t looks[] = {SEQUENTIAL_FIRST_LOOK, 15, 31, SEQUENTIAL_LAST_LOOK};

size_t sequential_next_look(size_t n)
{
    for (size_t i = 0; i < COUNT_OF(looks); i++)
        if (looks[i] > n)
            return looks[i];
    return 0;
}

double sequential_adjusted_p(const struct comparison *comparison, size_t challengers, double noise)
{
    return family_adjust_alone(comparison, challengers ? challengers : 1,
                               fmax(noise, ASSUMED_NOISE), SEQUENTIAL_ALPHA);
}

struct sequential_state sequential_step(struct measurements base, struct measurements challenger,
                                        struct sequential_terms terms)
{
    size_t look = 0;
    for (size_t i = 0; i < COUNT_OF(looks) && looks[i] <= base.n && looks[i] <= challenger.n; i++)
        look = looks[i];
    if (!look)
        return (struct sequential_state){VERDICT_UNDECIDED, false};
    base.n = challenger.n = look;
    struct comparison comparison = compare_samples(base, challenger, SEQUENTIAL_ALPHA);
    enum verdict verdict = compare_verdict(
        compare_change(&comparison),
        sequential_adjusted_p(&comparison, terms.challengers, terms.noise),
        (struct verdict_terms){SEQUENTIAL_ALPHA, terms.threshold, terms.higher_is_better});
    return (struct sequential_state){verdict,
                                     verdict != VERDICT_UNDECIDED || look == SEQUENTIAL_LAST_LOOK};
}
