#include "stats/offsets.h"

#include "campaign/memory.h"
#include "stats/allocations.h"
#include "stats/laws.h"
#include "stats/summary.h"

#include <math.h>

/* With fewer degrees of freedom, an estimate can only raise the assumption. */
static const double ENOUGH_DEGREES = 4;
/* Student's law is the normal one from here on. */
static const double MOST_DEGREES = 1000;
/* Neither a program that changes with every campaign, nor the long tails of Student's law among
 * hundreds of pairs, may hide a change that offsets of this size could not make. */
static const double LARGEST_OFFSET = 0.06;
/* Where the sides' own allocations differ by more, the bound is this multiple of that. */
static const double OWN_FACTOR = 1.5;
/* Equal runs show an exact metric only if its last digit is finer than any machine is steady. */
static const double EXACT_TICK = 0.001;

/* A step is a real change beyond 6 median steps, which is 4 standard deviations, kept within these
 * bounds. Until there are enough for a median, it is one beyond 3 assumed offsets. */
static const double REAL_STEP_FACTOR = 6, LEAST_REAL_STEP = 0.02, SURELY_REAL_STEP = 0.14;
enum { STEPS_FOR_MEDIAN = 5 };

struct level level_of(struct measurements runs, double tick)
{
    struct summary summary = summarize(runs.values, runs.n, INTERVAL_FIXED);
    AUTO_ALLOCATIONS struct allocation_list all = allocations_of(runs);
    AUTO_FREE double *logarithms = xcalloc(all.count, sizeof *logarithms);
    size_t count = 0;
    double squares = 0;
    for (size_t i = 0; i < all.count; i++) {
        squares += pow((double)all.items[i].n / (double)runs.n, 2);
        /* A lone run says more about itself than about its allocation. */
        if (all.items[i].n > 1 && summary.min > 0)
            logarithms[count++] = log(all.items[i].median);
    }
    struct level level = {.median = summary.median.value,
                          .allocations = 1 / squares,
                          .constant = runs.n > 1 && summary.min == summary.max,
                          .tick = tick,
                          .runs = runs.n};
    if (count > 1)
        level.between = (struct offset){pow(summarize(logarithms, count, INTERVAL_FIXED).stddev, 2),
                                        (double)count - 1};
    return level;
}

/* Seconds of CPU time below which a run's counts are those of starting it. */
static const double LEAST_CPU_TIME = 0.05;
/* A program that shares its CPU loses it about a hundred times a second, and one that has it alone
 * a few times. Each loss lasts no longer than some turns of the scheduler. */
static const double CONTENDED_PREEMPTIONS = 20, LONGEST_LOSS = 0.05;
static const double LARGEST_WAITING = 0.95;

double offset_waiting(struct run_usage usage)
{
    if (!(usage.cpu > LEAST_CPU_TIME && usage.wall > 0 && usage.cores > 0 &&
          usage.preemptions > CONTENDED_PREEMPTIONS * usage.cpu))
        return 0;
    double waited = fmin(usage.wall - usage.cpu / usage.cores, LONGEST_LOSS * usage.preemptions);
    return fmin(fmax(waited / usage.wall, 0), LARGEST_WAITING);
}

/* The standard deviation of the difference of two levels, in offsets. */
static double exposure_of(const struct level *a, const struct level *b)
{
    return sqrt(1 / a->allocations + 1 / b->allocations);
}

double offset_step(const struct level *from, const struct level *to)
{
    if (!(from->median > 0 && to->median > 0))
        return NAN;
    return log(to->median / from->median) / exposure_of(from, to);
}

struct offset offset_of_steps(const double *steps, size_t count)
{
    AUTO_FREE double *sizes = xcalloc(count, sizeof *sizes);
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(steps[i]))
            sizes[known++] = fabs(steps[i]);
    double real = 3 * ASSUMED_OFFSET;
    if (known >= STEPS_FOR_MEDIAN)
        real = fmin(fmax(REAL_STEP_FACTOR * order_median(sizes, known), LEAST_REAL_STEP),
                    SURELY_REAL_STEP);
    double squares = 0;
    double kept = 0;
    for (size_t i = 0; i < known; i++) {
        squares += sizes[i] <= real ? sizes[i] * sizes[i] : 0;
        kept += sizes[i] <= real;
    }
    /* Neighbouring steps share a campaign, so each is worth about two thirds of a degree. */
    return kept > 0 ? (struct offset){squares / kept, 2 * kept * kept / (3 * kept - 1)}
                    : (struct offset){0};
}

static struct offset pooled(struct offset a, struct offset b)
{
    double degrees = a.degrees + b.degrees;
    double squares = a.variance * a.degrees + b.variance * b.degrees;
    return (struct offset){degrees > 0 ? squares / degrees : 0, degrees};
}

static bool is_exact(const struct level *a, const struct level *b)
{
    return a->constant && b->constant &&
           (a->median == b->median ||
            fmax(a->tick, b->tick) <= EXACT_TICK * fmax(fabs(a->median), fabs(b->median)));
}

/* The standard errors of a change. It must stand out from the lesser of the first two, and from
 * the third. */
struct errors {
    double estimated, degrees;
    double largest;
    double assumed; /* 0 once the estimate suffices */
    double assumed_degrees;
};

static double p_of(struct errors errors, double change)
{
    if (change == 0)
        return 1;
    return fmax(fmin(student_p(change / errors.estimated, errors.degrees),
                     normal_p(change / errors.largest)),
                errors.assumed > 0 ? student_p(change / errors.assumed, errors.assumed_degrees)
                                   : 0);
}

static double reach_of(struct errors errors, double alpha)
{
    double normal = normal_reach(alpha);
    return fmax(
        fmin(student_reach(alpha, errors.degrees) * errors.estimated, normal * errors.largest),
        errors.assumed > 0 ? student_reach(alpha, errors.assumed_degrees) * errors.assumed : 0);
}

/* The standard error that the width of the ranks' interval implies; 0 without one. */
static double error_of_runs(const struct comparison *comparison)
{
    struct estimate ratio = comparison->ratio;
    struct estimate difference = comparison->difference;
    double width = isnan(ratio.value) ? (difference.high - difference.low) / comparison->unit
                                      : log(ratio.high / ratio.low);
    return fmax(width, 0) / 2 / normal_reach(COMPARE_ALPHA);
}

/* The runs' part is an estimate, whose long tails show among hundreds of pairs (Satterthwaite). */
static void assume_offset(struct errors *errors, const struct comparison *comparison,
                          double exposure)
{
    double of_runs = error_of_runs(comparison);
    double degrees = fmax((double)(comparison->gap.n + comparison->gap.m) - 2, 1);
    errors->assumed = hypot(exposure * ASSUMED_OFFSET, of_runs);
    errors->assumed_degrees = fmin(degrees * pow(errors->assumed / of_runs, 4), MOST_DEGREES);
}

/* Without the machine's load, the logarithm of the ratio may be up to `shift` less. */
static void widen(struct comparison *comparison, struct errors errors, double shift, double alpha)
{
    struct estimate ratio = comparison->ratio;
    struct estimate difference = comparison->difference;
    double reach = reach_of(errors, alpha);
    double below = reach + fmax(shift, 0);
    double above = reach - fmin(shift, 0);
    double change = isnan(ratio.value) ? difference.value / comparison->unit : log(ratio.value);
    comparison->offset_p =
        p_of(errors, change - fmin(fmax(change, fmin(shift, 0)), fmax(shift, 0)));
    comparison->ratio =
        estimate_stretched(ratio, ratio.value * exp(-below), ratio.value * exp(above));
    comparison->difference =
        estimate_stretched(difference, difference.value - below * comparison->unit,
                           difference.value + above * comparison->unit);
}

/* Less is within what the clocks of two quiet runs differ by. */
static const double LEAST_SHIFT = 0.01;

static double shift_of(const struct level *a, const struct level *b)
{
    return fabs(b->load - a->load) < LEAST_SHIFT ? 0 : b->load - a->load;
}

static struct allowance allowance_of(enum offset_source source, double deviation, double shift)
{
    return (struct allowance){source, deviation, shift == 0 ? NAN : expm1(shift)};
}

struct allowance offsets_allow(struct comparison *comparison, const struct level *a,
                               const struct level *b, struct offset history, double alpha)
{
    if (isnan(comparison->p) || is_exact(a, b))
        return allowance_of(OFFSET_NONE, 0, 0);
    struct offset own = pooled(a->between, b->between);
    struct offset all = pooled(own, history);
    /* Jobs of one day are more alike than those of different weeks. */
    double deviation = sqrt(history.degrees >= ENOUGH_DEGREES ? fmax(all.variance, history.variance)
                                                              : all.variance);
    double exposure = exposure_of(a, b);
    struct errors errors = {.estimated = exposure * deviation,
                            .degrees = fmax(all.degrees, ENOUGH_DEGREES),
                            .largest =
                                exposure * fmax(LARGEST_OFFSET, OWN_FACTOR * sqrt(own.variance))};
    bool assumed = all.degrees < ENOUGH_DEGREES;
    /* Measured levels hold the error of their runs already; the assumption does not. */
    if (assumed)
        assume_offset(&errors, comparison, exposure);
    widen(comparison, errors, shift_of(a, b), alpha);
    return assumed ? allowance_of(OFFSET_ASSUMED, fmax(deviation, ASSUMED_OFFSET), shift_of(a, b))
                   : allowance_of(OFFSET_MEASURED, deviation, shift_of(a, b));
}

struct allowance offsets_allow_known(struct comparison *comparison, const struct level *a,
                                     const struct level *b, struct offset history, double alpha)
{
    if (history.degrees >= ENOUGH_DEGREES)
        return offsets_allow(comparison, a, b, history, alpha);
    if (isnan(comparison->p) || is_exact(a, b) || shift_of(a, b) == 0)
        return allowance_of(OFFSET_NONE, 0, 0);
    double of_runs = error_of_runs(comparison);
    widen(comparison,
          (struct errors){.estimated = of_runs, .degrees = MOST_DEGREES, .largest = of_runs},
          shift_of(a, b), alpha);
    return allowance_of(OFFSET_MEASURED, 0, shift_of(a, b));
}

struct estimate offsets_widen(struct estimate ratio, const struct level *a, const struct level *b,
                              struct offset history)
{
    struct comparison comparison = {
        .ratio = ratio, .difference = BLANK(estimate), .gap = {.n = a->runs, .m = b->runs}};
    if (!isnan(ratio.low))
        offsets_allow(&comparison, a, b, history, COMPARE_ALPHA);
    return comparison.ratio;
}

enum { FEWEST_STEPS = 5 };

/* Before the history can tell: beyond what offsets of 1% between allocations give. */
static const double FIRST_LIMIT = 0.05;
/* A program that changes with every campaign must not hide its own changes. */
static const double HIGHEST_LIMIT = 0.1;

double changes_limit(const double *ratios, size_t count)
{
    if (count < FEWEST_STEPS)
        return FIRST_LIMIT;
    AUTO_FREE double *steps = xcalloc(count, sizeof *steps);
    for (size_t i = 0; i < count; i++)
        steps[i] = fabs(log(ratios[i]));
    /* The median of a few steps is often far too small, so the factor grows as they get fewer. */
    double limit = expm1((4 + 16 / (double)count) * order_median(steps, count));
    return fmin(fmax(limit, COMPARE_THRESHOLD), HIGHEST_LIMIT);
}
