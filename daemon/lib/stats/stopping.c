#include "stats/stopping.h"

#include "campaign/memory.h"
#include "stats/diagnostics.h"

#include <math.h>

double stopping_precision(struct estimate median, double tick)
{
    if (isnan(median.low) || isnan(median.high))
        return NAN;
    double width = median.high - median.low;
    double half_width = (width < tick * (1 + TICK_TOLERANCE) ? tick : width) / 2;
    return half_width > 0 ? half_width / fabs(median.value) : 0;
}

bool stopping_reached(const double *values, size_t n, double tick, double target)
{
    size_t seen = look_passed(n).n;
    for (size_t i = 0; i < seen; i++)
        if (isnan(values[i]))
            return false;
    struct summary summary = summarize_runs(values, seen, INTERVAL_SEQUENTIAL);
    return stopping_precision(summary.median, tick) <= target;
}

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

/* From this round on, those within about half a percent of the leader are not worth telling from
 * it. */
enum { FIRST_INDIFFERENT_ROUND = 7 };
static const double INDIFFERENCE = 1.01;
/* In standard errors of the difference. */
static const double LOSING_DISTANCE = 2.5;
/* For normal data: from the median distance between two values to the standard deviation, and from
 * the standard error of the mean to that of the median. */
static const double DISTANCE_TO_SIGMA = 1.048;
static const double MEAN_TO_MEDIAN = 1.253;

struct candidates {
    size_t count, round;
    size_t *positions; /* of the survivors */
    double sign;
    bool logarithmic; /* unless a value has no logarithm */
};

static void assess(const struct candidates *field, const double *values, double *level,
                   double *spread)
{
    double costs[RACE_LAST_ROUND] = {0};
    double distances[RACE_LAST_ROUND * (RACE_LAST_ROUND - 1) / 2];
    size_t pairs = 0;
    for (size_t i = 0; i < field->round; i++) {
        costs[i] = field->sign * (field->logarithmic ? log(values[i]) : values[i]);
        for (size_t j = 0; j < i; j++)
            distances[pairs++] = fabs(costs[i] - costs[j]);
    }
    *level = order_median(costs, field->round);
    *spread = pairs ? DISTANCE_TO_SIGMA * order_median(distances, pairs) : 0;
}

static void judge(const struct candidates *field, struct racer *racers, struct race_state *state)
{
    AUTO_FREE double *levels = xcalloc(field->count, sizeof *levels);
    AUTO_FREE double *spreads = xcalloc(field->count, sizeof *spreads);
    size_t best = 0;
    for (size_t i = 0; i < field->count; i++) {
        assess(field, racers[field->positions[i]].runs.values, &levels[i], &spreads[i]);
        best = levels[i] < levels[best] ? i : best;
    }
    state->leader = field->positions[best];
    if (field->round < RACE_FIRST_CUT)
        return;
    /* A few runs often look quieter than they are. */
    double usual = order_median(spreads, field->count);
    double reach = LOSING_DISTANCE * MEAN_TO_MEDIAN / sqrt((double)field->round);
    bool indifferent = field->logarithmic && field->round >= FIRST_INDIFFERENT_ROUND;
    for (size_t i = 0; i < field->count; i++) {
        double margin = reach * hypot(fmax(spreads[i], usual), fmax(spreads[best], usual)) -
                        (indifferent ? log(INDIFFERENCE) / 2 : 0);
        if (i != best && levels[i] - levels[best] > margin) {
            racers[field->positions[i]].out = true;
            state->survivors--;
        }
    }
}

struct race_state race_step(struct racer *racers, size_t count, bool higher_is_better)
{
    AUTO_FREE size_t *positions = xcalloc(count, sizeof *positions);
    struct candidates field = {0, RACE_LAST_ROUND, positions, higher_is_better ? -1 : 1, true};
    for (size_t i = 0; i < count; i++) {
        struct measurements runs = racers[i].runs;
        if (racers[i].out)
            continue;
        positions[field.count++] = i;
        field.round = runs.n < field.round ? runs.n : field.round;
        field.logarithmic = field.logarithmic && all_positive(runs.values, runs.n);
    }
    struct race_state state = {field.count ? field.round : 0, field.count, count, false};
    if (state.round)
        judge(&field, racers, &state);
    else if (field.count == 1)
        state.leader = positions[0];
    state.over = state.survivors <= 1 || state.round == RACE_LAST_ROUND;
    return state;
}
