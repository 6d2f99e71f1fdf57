/* Runs from allocations that each have an offset of their own: do the intervals still hold? */
#include "noise.h"
#include "vectors.h"

#include "stats/allocations.h"
#include "stats/offsets.h"
#include "stats/summary.h"

#include <stdio.h>

enum { MOST_JOBS = 8, SPEEDUP = 4 };

struct design {
    const char *name;
    size_t counts[MOST_JOBS]; /* of runs in each allocation */
};

static const struct design designs[] = {
    {"6 x 3", {3, 3, 3, 3, 3, 3}},
    {"6 x 10", {10, 10, 10, 10, 10, 10}},
    {"3 x 3", {3, 3, 3}},
    {"2 x 4", {4, 4}},
    {"2 x 15", {15, 15}},
    {"20, 3, 3, 5", {20, 3, 3, 5}},
    {"25, 3", {25, 3}},
};

struct drawn {
    double values[MOST_VALUES];
    int jobs[MOST_VALUES];
    size_t n;
};

static void draw_offsets(struct noise *noise, double deviation, double *offsets)
{
    for (size_t i = 0; i < MOST_JOBS; i++)
        offsets[i] = exp(deviation * draw_normal(noise));
}

static struct measurements add_runs(struct drawn *drawn, struct noise *noise,
                                    const struct design *design, const double *offsets, double time,
                                    int first_job)
{
    for (int job = 0; job < MOST_JOBS; job++)
        for (size_t i = 0; i < design->counts[job]; i++) {
            drawn->jobs[drawn->n] = first_job + job;
            drawn->values[drawn->n++] =
                time * offsets[job] * (1 + noise->cv * draw_deviation(noise));
        }
    return (struct measurements){drawn->values, drawn->n, drawn->jobs};
}

struct score {
    double median, speedup, plain; /* coverage: widened, of the speed-up, and of it unwidened */
    double width, plain_width;
};

static void tally(struct score *sum, struct measurements a, struct measurements b, bool spread)
{
    struct side base = side_of(a, (struct sampling){INTERVAL_FIXED, spread});
    struct side other = side_of(b, (struct sampling){INTERVAL_FIXED, spread});
    struct estimate speedup = allocations_ratio(&base, &other);
    struct estimate plain = estimate_ratio(summarize(a.values, a.n, INTERVAL_FIXED).median,
                                           summarize(b.values, b.n, INTERVAL_FIXED).median);
    sum->median += holds(base.median, SPEEDUP);
    sum->speedup += holds(speedup, SPEEDUP);
    sum->plain += holds(plain, SPEEDUP);
    sum->width += log(speedup.high / speedup.low) / 2;
    sum->plain_width += log(plain.high / plain.low) / 2;
    allocations_free(&base.allocations);
    allocations_free(&other.allocations);
}

static struct score simulate(const struct design *design, double cv, double offset, bool shared,
                             bool spread)
{
    int trials = trial_count(200, 10000);
    struct noise noise = noise_of(NORMAL, cv, 18);
    struct score sum = {0};
    for (int trial = 0; trial < trials; trial++) {
        struct drawn a = {0};
        struct drawn b = {0};
        double offsets[MOST_JOBS];
        draw_offsets(&noise, offset, offsets);
        struct measurements base = add_runs(&a, &noise, design, offsets, SPEEDUP, 1);
        if (!shared)
            draw_offsets(&noise, offset, offsets);
        tally(&sum, base, add_runs(&b, &noise, design, offsets, 1, shared ? 1 : 100), spread);
    }
    struct score mean = {sum.median / trials, sum.speedup / trials, sum.plain / trials,
                         sum.width / trials, sum.plain_width / trials};
    printf("%s%s, CV %g%%, offset %g%%: median %.1f%%, speed-up %.1f%% within %.2f%% "
           "(unwidened %.1f%% within %.2f%%)\n",
           design->name, shared ? " shared" : "", 100 * cv, 100 * offset, 100 * mean.median,
           100 * mean.speedup, 100 * mean.width, 100 * mean.plain, 100 * mean.plain_width);
    return mean;
}

static void assert_covers(double coverage)
{
    assert_true(coverage >= 0.93 - chance_margin(0.93, trial_count(200, 10000)));
}

static void spread_runs_cover(void **state)
{
    (void)state;
    static const double cases[][2] = {{0.002, 0.01}, {0.01, 0.01}, {0.01, 0}};
    for (size_t i = 0; i < COUNT_OF(designs); i++)
        for (size_t j = 0; j < COUNT_OF(cases); j++) {
            struct score record = simulate(&designs[i], cases[j][0], cases[j][1], false, true);
            assert_covers(record.median);
            assert_covers(record.speedup);
            if (designs[i].counts[5] && cases[j][1] == 0)
                assert_true(record.width < 1.3 * record.plain_width);
        }
}

static void a_shared_offset_cancels(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        struct score record = simulate(&designs[i], 0.005, 0.03, true, true);
        assert_covers(record.speedup);
        assert_true(record.width < 0.015);
    }
}

static void a_follow_up_job_costs_little(void **state)
{
    (void)state;
    static const struct design follow_ups[] = {
        {"30, 1", {30, 1}}, {"25, 3", {25, 3}}, {"4, 3", {4, 3}}, {"7 x 1", {1, 1, 1, 1, 1, 1, 1}}};
    for (size_t i = 0; i < COUNT_OF(follow_ups); i++) {
        struct score record = simulate(&follow_ups[i], 0.01, 0, false, false);
        assert_covers(record.speedup);
        assert_true(record.width < 1.4 * record.plain_width);
    }
}

static void a_side_that_goes_on_alone_is_compared_where_both_ran(void **state)
{
    (void)state;
    static const struct design first = {"7", {7}};
    static const struct design all = {"7, 24", {7, 24}};
    int trials = trial_count(200, 10000);
    struct noise noise = noise_of(NORMAL, 0.005, 19);
    struct score sum = {0};
    for (int trial = 0; trial < trials; trial++) {
        struct drawn a = {0};
        struct drawn b = {0};
        double offsets[MOST_JOBS];
        draw_offsets(&noise, 0.03, offsets);
        struct measurements base = add_runs(&a, &noise, &first, offsets, SPEEDUP, 1);
        tally(&sum, base, add_runs(&b, &noise, &all, offsets, 1, 1), false);
    }
    assert_covers(sum.speedup / trials);
    assert_true(sum.plain / trials < 0.6);
}

static void a_history_marks_few_offsets(void **state)
{
    (void)state;
    static const size_t lengths[] = {3, 6, 19};
    int trials = trial_count(400, 10000);
    struct noise noise = noise_of(NORMAL, 0, 21);
    for (int percent = 1; percent <= 2; percent++)
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            double alarms = 0;
            for (int trial = 0; trial < trials; trial++) {
                double ratios[MOST_VALUES];
                double before = draw_normal(&noise);
                for (size_t j = 0; j < lengths[i]; j++) {
                    double after = draw_normal(&noise);
                    ratios[j] = exp(0.01 * percent * (after - before));
                    before = after;
                }
                alarms += fabs(log(ratios[0])) > log1p(changes_limit(ratios, lengths[i]));
            }
            printf("%zu steps, offset %d%%: %.1f%% are marked\n", lengths[i], percent,
                   100 * alarms / trials);
            assert_true(alarms / trials <= (lengths[i] < 5 && percent == 2 ? 0.12 : 0.02));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spread_runs_cover),
        cmocka_unit_test(a_shared_offset_cancels),
        cmocka_unit_test(a_follow_up_job_costs_little),
        cmocka_unit_test(a_side_that_goes_on_alone_is_compared_where_both_ran),
        cmocka_unit_test(a_history_marks_few_offsets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
