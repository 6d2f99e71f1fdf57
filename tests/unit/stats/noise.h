/* noise.h - seeded run times, with a median of exactly 1, for the simulations. */
#pragma once

#include "stats/diagnostics.h"
#include "stats/stopping.h"

#include <math.h>
#include <stdlib.h>

enum shape { NORMAL, SKEWED, HEAVY_TAIL, MODES_70_30, MODES_50_50, SHAPE_COUNT };

static const char *const shape_names[SHAPE_COUNT] = {"normal", "lognormal", "Student, 3 d.f.",
                                                     "two modes 70/30", "two modes 50/50"};

/* The full form is the one whose figures the manual gives. */
static inline int trial_count(int short_form, int full_form)
{
    return getenv("CAMPAIGN_FULL_SIMULATION") ? full_form : short_form;
}

struct noise {
    enum shape shape;
    double cv; /* the standard deviation over the median */
    unsigned short state[3];
};

static inline struct noise noise_of(enum shape shape, double cv, unsigned short seed)
{
    return (struct noise){shape, cv, {0x5eed, seed, (unsigned short)shape}};
}

static inline double draw_normal(struct noise *noise)
{
    double radius = sqrt(-2 * log(1 - erand48(noise->state)));
    return radius * cos(2 * M_PI * erand48(noise->state));
}

/* With 3 degrees of freedom. */
static inline double draw_student(struct noise *noise)
{
    double squares = 0;
    for (int i = 0; i < 3; i++)
        squares += pow(draw_normal(noise), 2);
    return draw_normal(noise) / sqrt(squares);
}

static inline double draw_lognormal(struct noise *noise)
{
    const double sigma = 0.75;
    double spread = exp(sigma * sigma);
    return expm1(sigma * draw_normal(noise)) / sqrt((spread - 1) * spread);
}

/* The modes are ten of their own standard deviations apart, and `median` is that far above the
 * lower one. */
static inline double draw_mixture(struct noise *noise, double upper_share, double median)
{
    double mode = erand48(noise->state) < upper_share ? 10 : 0;
    return (mode + draw_normal(noise) - median) / sqrt(1 + 100 * upper_share * (1 - upper_share));
}

/* Every shape has a median of 0 and a variance of 1. */
static inline double draw_deviation(struct noise *noise)
{
    switch (noise->shape) {
    case SKEWED:
        return draw_lognormal(noise);
    case HEAVY_TAIL:
        return draw_student(noise);
    case MODES_70_30:
        return draw_mixture(noise, 0.3, 0.5659488219328631); /* the normal quantile of 5/7 */
    case MODES_50_50:
        return draw_mixture(noise, 0.5, 5);
    default:
        return draw_normal(noise);
    }
}

static inline void draw_runs(struct noise *noise, double *values, size_t n)
{
    for (size_t i = 0; i < n; i++)
        values[i] = 1 + noise->cv * draw_deviation(noise);
}

static inline void scale_runs(double *values, size_t n, double factor)
{
    for (size_t i = 0; i < n; i++)
        values[i] *= factor;
}

/* Runs from look to look as an agent does, up to `most`, which is itself a look. */
static inline struct summary run_adaptively(struct noise *noise, double target, size_t most)
{
    double values[STOPPING_LAST_LOOK];
    size_t n = 0;
    do {
        size_t look = look_ahead(n).n;
        draw_runs(noise, values + n, look - n);
        n = look;
    } while (n < most && !stopping_reached(values, n, 0, target));
    return summarize_runs(values, n, INTERVAL_SEQUENTIAL);
}

/* What chance may add to a share that is simulated in the short form: two standard errors. */
static inline double chance_margin(double share, int trials)
{
    return trial_count(2, 0) * sqrt(share * (1 - share) / trials);
}

static inline bool holds(struct estimate estimate, double truth)
{
    return estimate.low <= truth && truth <= estimate.high;
}
