#include "stats/effects.h"

#include "stats/laws.h"
#include "stats/offsets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For three normal values, in units of their law's deviation: the upper quartile of their own
 * deviation, and the variance of their median. */
static const double USUAL_DEVIATION = 1.1774;
static const double MEDIAN_VARIANCE = 0.4487;
_Static_assert(RACE_FIRST_CUT == 3, "these two hold for three runs");
/* No variance is 0, so that each has an inverse. */
static const double LEAST_NOISE = 1e-9;
/* An effect that may be larger than this ratio does not pass for none. */
static const double LARGEST_UNSEEN = 1.1;

/* ---- Factors: parameters, or sets of those that change only together ---- */

/* Of the trials, into parts that are numbered as they first appear. */
struct partition {
    size_t *part;
    size_t parts;
};

struct factor {
    struct integers parameters;
    struct partition levels;
    struct partition blocks; /* within one, only this factor changes */
};
LIST_OF(factor_list, struct factor);

struct design {
    struct arena *arena;
    const struct trial *trials;
    size_t count;
    double *costs, *variances; /* of the logarithm of each median; lower is better */
    double *noises;            /* the variances without rounding */
};

static struct partition whole(const struct design *design)
{
    return (struct partition){arena_zeroed(design->arena, design->count, sizeof(size_t)), 1};
}

/* Divides each part by the values. */
static struct partition divided(const struct design *design, struct partition given,
                                const size_t *values)
{
    struct partition made = whole(design);
    AUTO_FREE double *keys = xcalloc(design->count, sizeof *keys);
    for (size_t i = 0; i < design->count; i++)
        keys[i] = (double)values[i] * (double)given.parts + (double)given.part[i];
    AUTO_FREE size_t *order = order_positions(keys, design->count);
    for (size_t i = 0, first = 0; i < design->count; i++) {
        first = keys[order[i]] == keys[order[first]] ? first : i;
        made.part[order[i]] = order[first];
    }
    made.parts = 0;
    for (size_t i = 0; i < design->count; i++)
        made.part[i] = made.part[i] == i ? made.parts++ : made.part[made.part[i]];
    return made;
}

static void find_blocks(const struct design *design, struct factor_list factors)
{
    struct partition others = whole(design);
    FOR_EACH (factor, factors) {
        factor->blocks = others;
        others = divided(design, others, factor->levels.part);
    }
    others = whole(design);
    for (size_t i = factors.count; i-- > 0;) {
        factors.items[i].blocks = divided(design, factors.items[i].blocks, others.part);
        others = divided(design, others, factors.items[i].levels.part);
    }
}

/* Parameters that tell each other's values make one factor. */
static struct factor_list list_factors(const struct design *design, const size_t *const *values,
                                       size_t parameters)
{
    struct factor_list factors = {0};
    for (size_t p = 0; p < parameters; p++) {
        struct partition levels = divided(design, whole(design), values[p]);
        if (levels.parts < 2)
            continue;
        struct factor *same = NULL;
        FOR_EACH (factor, factors)
            if (memcmp(factor->levels.part, levels.part, design->count * sizeof(size_t)) == 0)
                same = factor;
        same = same ? same : APPEND(design->arena, &factors);
        same->levels = levels;
        *APPEND(design->arena, &same->parameters) = (int64_t)p;
    }
    find_blocks(design, factors);
    return factors;
}

/* So do all that never change alone. */
static struct factor_list join_inseparable(const struct design *design, struct factor_list factors)
{
    struct factor_list left = {0};
    struct factor joint = {.levels = whole(design)};
    FOR_EACH (factor, factors) {
        if (factor->blocks.parts < design->count) {
            *APPEND(design->arena, &left) = *factor;
            continue;
        }
        joint.levels = divided(design, joint.levels, factor->levels.part);
        FOR_EACH (parameter, factor->parameters)
            *APPEND(design->arena, &joint.parameters) = *parameter;
    }
    if (joint.parameters.count)
        *APPEND(design->arena, &left) = joint;
    find_blocks(design, left);
    return left;
}

/* ---- Contrasts ---- */

/* Three runs often look quieter than they are, so none counts as quieter than is usual. That goes
 * by the upper quartile, as with two modes half the trials may have met only one. */
static void assess(struct design *design, bool higher_is_better)
{
    design->costs = arena_zeroed(design->arena, design->count, sizeof(double));
    design->variances = arena_zeroed(design->arena, design->count, sizeof(double));
    design->noises = arena_zeroed(design->arena, design->count, sizeof(double));
    AUTO_FREE double *deviations = xcalloc(design->count, sizeof *deviations);
    for (size_t i = 0; i < design->count; i++) {
        double logarithms[RACE_FIRST_CUT];
        for (size_t run = 0; run < RACE_FIRST_CUT; run++)
            logarithms[run] = log(design->trials[i].runs[run]);
        struct summary summary = summarize(logarithms, RACE_FIRST_CUT, INTERVAL_FIXED);
        design->costs[i] = higher_is_better ? -summary.median.value : summary.median.value;
        deviations[i] = summary.stddev;
        /* What rounding to a tick adds, which no repetition lessens. */
        design->variances[i] = pow(design->trials[i].tick / exp(summary.median.value), 2) / 12;
    }
    AUTO_FREE double *sorted = order_sorted(deviations, design->count);
    double usual = fmax(order_quantile(sorted, design->count, 0.75) / USUAL_DEVIATION, LEAST_NOISE);
    for (size_t i = 0; i < design->count; i++) {
        design->noises[i] = MEDIAN_VARIANCE * pow(fmax(deviations[i], usual), 2);
        design->variances[i] += design->noises[i];
    }
}

/* The mean of some pairs' differences, in which a noisy pair counts less. Starts as {0}. */
struct contrast_sum {
    double sum, weight;
    double noise;    /* the variance of the sum, without rounding */
    double ticks;    /* the sum, if each pair were one tick apart */
    size_t from, to; /* one of the pairs */
    bool apart;      /* some pair had different allocations */
};

/* One tick down from the larger of two medians, on a log scale. */
static double tick_between(const struct trial *a, const struct trial *b)
{
    double larger =
        fmax(order_median(a->runs, RACE_FIRST_CUT), order_median(b->runs, RACE_FIRST_CUT));
    double tick = fmax(a->tick, b->tick);
    return tick < larger ? -log1p(-tick / larger) : INFINITY;
}

static void add_pair(struct contrast_sum *contrast, const struct design *design, size_t from,
                     size_t to)
{
    double weight = 1 / (design->variances[from] + design->variances[to]);
    contrast->sum += weight * (design->costs[to] - design->costs[from]);
    contrast->weight += weight;
    contrast->noise += weight * weight * (design->noises[from] + design->noises[to]);
    contrast->ticks += weight * tick_between(&design->trials[from], &design->trials[to]);
    contrast->from = from;
    contrast->to = to;
    contrast->apart |= design->trials[from].job != design->trials[to].job;
}

static double size_of(struct contrast_sum contrast)
{
    return contrast.sum / contrast.weight;
}

/* An allocation shifts all its pairs alike, so their number does not lessen that. */
static double offset_variance(struct contrast_sum contrast)
{
    return contrast.apart ? 2 * pow(ASSUMED_OFFSET, 2) : 0;
}

static double error_of(struct contrast_sum contrast)
{
    return sqrt(1 / contrast.weight + offset_variance(contrast));
}

/* In standard errors; 0 without a pair. Rounding blurs the size of a difference, but cannot make
 * a whole tick of nothing, so from there on only the noise speaks against it. */
static double clarity_of(struct contrast_sum contrast)
{
    if (!(contrast.weight > 0))
        return 0;
    if (contrast.sum < contrast.ticks * (1 - LEAST_NOISE))
        return size_of(contrast) / error_of(contrast);
    return size_of(contrast) /
           sqrt(contrast.noise / pow(contrast.weight, 2) + offset_variance(contrast));
}

/* For each block, its trial of this level; or the count of trials. The caller frees them. */
static size_t *trials_at(const struct design *design, const struct factor *factor, size_t level)
{
    size_t *found = xcalloc(factor->blocks.parts, sizeof *found);
    for (size_t block = 0; block < factor->blocks.parts; block++)
        found[block] = design->count;
    for (size_t i = 0; i < design->count; i++)
        if (factor->levels.part[i] == level)
            found[factor->blocks.part[i]] = i;
    return found;
}

/* From a trial's level to the one that lies furthest from it, over the blocks that have both. */
static struct contrast_sum furthest_from(const struct design *design, const struct factor *factor,
                                         size_t trial)
{
    AUTO_FREE size_t *anchors = trials_at(design, factor, factor->levels.part[trial]);
    AUTO_FREE struct contrast_sum *all = xcalloc(factor->levels.parts, sizeof *all);
    for (size_t i = 0; i < design->count; i++) {
        size_t anchor = anchors[factor->blocks.part[i]];
        if (anchor < design->count && anchor != i)
            add_pair(&all[factor->levels.part[i]], design, anchor, i);
    }
    struct contrast_sum furthest = {0};
    for (size_t level = 0; level < factor->levels.parts; level++)
        if (all[level].weight > 0 &&
            (furthest.weight == 0 || fabs(size_of(all[level])) > fabs(size_of(furthest))))
            furthest = all[level];
    return furthest;
}

/* From the best level to the worst. The furthest from any level is one end, and the furthest from
 * that the other, which spares a look at every pair of levels. */
static struct contrast_sum widest_on_average(const struct design *design,
                                             const struct factor *factor, size_t start)
{
    struct contrast_sum found =
        furthest_from(design, factor, furthest_from(design, factor, start).to);
    if (found.sum >= 0)
        return found;
    struct contrast_sum turned = found;
    turned.sum = -found.sum;
    turned.from = found.to;
    turned.to = found.from;
    return turned;
}

struct block {
    size_t size, best, worst;
};

/* The caller frees them. */
static struct block *survey_blocks(const struct design *design, const struct factor *factor)
{
    struct block *blocks = xcalloc(factor->blocks.parts, sizeof *blocks);
    for (size_t i = 0; i < design->count; i++) {
        struct block *block = &blocks[factor->blocks.part[i]];
        if (!block->size || design->costs[i] < design->costs[block->best])
            block->best = i;
        if (!block->size || design->costs[i] >= design->costs[block->worst])
            block->worst = i;
        block->size++;
    }
    return blocks;
}

/* Whether the level of this trial is clearly beaten in some block. */
static bool is_beaten(const struct design *design, const struct factor *factor,
                      const struct block *blocks, size_t trial, double reach)
{
    for (size_t i = 0; i < design->count; i++) {
        if (factor->levels.part[i] != factor->levels.part[trial])
            continue;
        struct contrast_sum lag = {0};
        add_pair(&lag, design, blocks[factor->blocks.part[i]].best, i);
        if (clarity_of(lag) > reach && size_of(lag) > log1p(COMPARE_THRESHOLD))
            return true;
    }
    return false;
}

static double pairs_among(size_t count)
{
    return (double)count * (double)(count - 1) / 2;
}

/* Each of its two tests has `alpha`, and pays for all the pairs that it could have chosen. */
static struct effect judge(const struct design *design, const struct factor *factor, double alpha)
{
    AUTO_FREE struct block *blocks = survey_blocks(design, factor);
    struct contrast_sum clearest = {0};
    double pairs = 0;
    for (struct block *block = blocks; block < blocks + factor->blocks.parts; block++) {
        struct contrast_sum range = {0};
        add_pair(&range, design, block->best, block->worst);
        if (block->size > 1 && clarity_of(range) >= clarity_of(clearest))
            clearest = range;
        pairs += pairs_among(block->size);
    }
    if (pairs == 0)
        return (struct effect){.kind = EFFECT_UNKNOWN, .ratio = {NAN, NAN, NAN}};
    /* The quartile of so many deviations is worth about as many degrees of freedom. */
    double degrees = (double)design->count;
    double block_reach = student_reach(alpha / pairs, degrees);
    double reach = student_reach(alpha / fmin(pairs_among(factor->levels.parts), pairs), degrees);
    struct contrast_sum found = widest_on_average(design, factor, clearest.from);
    enum effect_kind kind = clarity_of(found) > reach ? EFFECT_STEADY : EFFECT_UNSEEN;
    if (clarity_of(clearest) > block_reach &&
        (kind == EFFECT_UNSEEN || is_beaten(design, factor, blocks, found.from, block_reach))) {
        kind = EFFECT_MIXED;
        found = clearest;
        reach = block_reach;
    }
    double size = size_of(found);
    double margin = reach * error_of(found);
    struct estimate ratio = {exp(size), exp(size - margin), exp(size + margin)};
    if (kind != EFFECT_UNSEEN)
        ratio.low = fmax(ratio.low, 1);
    else if (!(ratio.high <= LARGEST_UNSEEN))
        kind = EFFECT_UNCLEAR;
    return (struct effect){.kind = kind, .best = found.from, .worst = found.to, .ratio = ratio};
}

static int largest_first(const void *first, const void *second)
{
    const struct effect *a = first;
    const struct effect *b = second;
    double sizes[] = {a->kind >= EFFECT_STEADY ? a->ratio.value : (double)a->kind - EFFECT_STEADY,
                      b->kind >= EFFECT_STEADY ? b->ratio.value : (double)b->kind - EFFECT_STEADY};
    int order = (sizes[0] < sizes[1]) - (sizes[0] > sizes[1]);
    return order ? order : (int)(a->parameters.items[0] - b->parameters.items[0]);
}

struct effect_list effects_find(struct arena *arena, const struct trial *trials, size_t count,
                                const size_t *const *values, size_t parameters,
                                bool higher_is_better)
{
    struct effect_list effects = {0};
    if (count < 2)
        return effects;
    AUTO_ARENA struct arena scratch = {0};
    struct design design = {&scratch, trials, .count = count};
    assess(&design, higher_is_better);
    struct factor_list factors =
        join_inseparable(&design, list_factors(&design, values, parameters));
    FOR_EACH (factor, factors) {
        struct effect *effect = APPEND(arena, &effects);
        *effect = judge(&design, factor, (1 - STATS_CONFIDENCE) / (2 * (double)factors.count));
        FOR_EACH (parameter, factor->parameters)
            *APPEND(arena, &effect->parameters) = *parameter;
    }
    if (effects.count)
        qsort(effects.items, effects.count, sizeof *effects.items, largest_first);
    return effects;
}
