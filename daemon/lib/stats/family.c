#include "stats/family.h"

#include "campaign/memory.h"
#include "stats/laws.h"
#include "stats/order.h"

#include <math.h>

/* Student's test is a second chance to err, so it gets only a part of alpha. */
static const double SIZE_SHARE = 0.2;

double family_noise(const struct comparison *all, size_t count)
{
    AUTO_FREE double *noises = xcalloc(count, sizeof *noises);
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(all[i].gap.noise))
            noises[known++] = all[i].gap.noise;
    return known ? order_median(noises, known) : 0;
}

static bool has_interval(const struct comparison *comparison)
{
    return !isnan(compare_change(comparison).low);
}

/* 1 unless the pair would count as changed if it were the only one. */
static double size_p(const struct comparison *comparison, double noise, double alpha)
{
    struct gap gap = comparison->gap;
    if (gap.size == 0)
        return 1;
    double degrees = (double)(gap.n + gap.m - 2);
    double shift = gap.size / sqrt(1 / (double)gap.n + 1 / (double)gap.m);
    double own = degrees > 0 ? student_p(shift / gap.deviation, degrees) : 0;
    if (has_interval(comparison))
        return comparison->p <= alpha ? fmax(own, normal_p(shift / noise)) : 1;
    if (!gap.clear || (degrees > 1 && own > alpha))
        return 1;
    return normal_p(shift / fmax(fmax(noise, gap.deviation), ASSUMED_NOISE));
}

/* With ties, the p of ranks can be small though the runs are too few for an interval. */
static double rank_p(const struct comparison *comparison)
{
    if (isnan(comparison->p))
        return NAN;
    return has_interval(comparison) ? fmax(comparison->p, comparison->offset_p) : 1;
}

static double or_by_size(double by_ranks, const struct comparison *comparison, size_t count,
                         double noise, double alpha)
{
    if (!(by_ranks > alpha))
        return by_ranks;
    double p = fmax(size_p(comparison, noise, alpha) / SIZE_SHARE, comparison->offset_p);
    return fmin(by_ranks, p * (double)count);
}

static bool leans(const struct comparison *comparison, double p, enum verdict direction,
                  struct verdict_terms terms)
{
    return compare_verdict(compare_change(comparison), p, terms) == direction;
}

static void adjust_together(struct comparison *all, size_t count, size_t tested,
                            enum verdict direction, struct verdict_terms terms)
{
    AUTO_FREE double *p = xcalloc(count, sizeof *p);
    for (size_t i = 0; i < count; i++) {
        if (leans(&all[i], all[i].adjusted_p, direction, terms))
            return;
        p[i] = leans(&all[i], rank_p(&all[i]), direction, terms) ? rank_p(&all[i]) : INFINITY;
    }
    AUTO_FREE size_t *order = order_positions(p, count);
    double lowest = INFINITY;
    for (size_t i = count; i-- > 0;) {
        lowest = fmin(lowest, p[order[i]] * (double)tested / (double)(i + 1));
        if (lowest <= terms.alpha)
            all[order[i]].adjusted_p = lowest;
    }
}

void family_adjust(struct comparison *all, size_t count, struct verdict_terms terms)
{
    AUTO_FREE double *p = xcalloc(count, sizeof *p);
    size_t tested = 0;
    for (size_t i = 0; i < count; i++) {
        p[i] = rank_p(&all[i]);
        tested += !isnan(p[i]);
    }
    compare_holm(p, count);
    double noise = family_noise(all, count);
    for (size_t i = 0; i < count; i++)
        all[i].adjusted_p = or_by_size(p[i], &all[i], tested, noise, terms.alpha);
    adjust_together(all, count, tested, VERDICT_SLOWER, terms);
    adjust_together(all, count, tested, VERDICT_FASTER, terms);
}

double family_adjust_alone(const struct comparison *comparison, size_t count, double noise,
                           double alpha)
{
    double by_ranks = rank_p(comparison) * (double)count;
    return or_by_size(by_ranks > 1 ? 1 : by_ranks, comparison, count, noise, alpha);
}
