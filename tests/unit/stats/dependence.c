/* Runs that drift or resemble their neighbours: does the widened interval hold? */
#include "noise.h"
#include "vectors.h"

#include "stats/allocations.h"

#include <stdio.h>

/* An AR(1) process of normal noise that has run for ever. */
static void draw_dependent(struct noise *noise, double coefficient, double *values, size_t n)
{
    double deviation = draw_normal(noise);
    for (size_t i = 0; i < n; i++) {
        values[i] = 1 + noise->cv * deviation;
        deviation =
            coefficient * deviation + sqrt(1 - coefficient * coefficient) * draw_normal(noise);
    }
}

static void covers_at_a_fixed_number_of_runs(void **state)
{
    (void)state;
    static const struct {
        size_t n;
        double coefficient, coverage;
    } cases[] = {{15, 0, 0.99}, {15, 0.5, 0.95}, {15, 0.8, 0.86},
                 {31, 0, 0.99}, {31, 0.5, 0.97}, {31, 0.8, 0.96}};
    int trials = trial_count(4000, 10000);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct noise noise = noise_of(NORMAL, 0.01, 31);
        double before = 0;
        double after = 0;
        double plain_width = 0;
        double width = 0;
        for (int trial = 0; trial < trials; trial++) {
            double values[MOST_VALUES];
            draw_dependent(&noise, cases[i].coefficient, values, cases[i].n);
            struct estimate plain = summarize(values, cases[i].n, INTERVAL_SEQUENTIAL).median;
            struct estimate wide = summarize_runs(values, cases[i].n, INTERVAL_SEQUENTIAL).median;
            before += holds(plain, 1);
            after += holds(wide, 1);
            plain_width += plain.high - plain.low;
            width += wide.high - wide.low;
        }
        printf("%zu runs, AR(1) %g: covers %.1f%% unwidened and %.1f%% widened, by %.0f%%\n",
               cases[i].n, cases[i].coefficient, 100 * before / trials, 100 * after / trials,
               100 * (width / plain_width - 1));
        assert_true(fabs(after / trials - cases[i].coverage) <= 0.02);
        assert_true(cases[i].coefficient > 0 || width < 1.1 * plain_width);
    }
}

static void covers_with_the_stopping_rule(void **state)
{
    (void)state;
    static const double cases[][2] = {{0.5, 0.94}, {0.8, 0.86}};
    enum { MOST = 31 };
    int trials = trial_count(1000, 10000);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct noise noise = noise_of(NORMAL, 0.05, 32);
        double held = 0;
        for (int trial = 0; trial < trials; trial++) {
            double values[MOST];
            draw_dependent(&noise, cases[i][0], values, MOST);
            size_t n = STOPPING_FIRST_LOOK;
            while (n < MOST && !stopping_reached(values, n, 0, 0.02))
                n = look_ahead(n).n;
            held += holds(summarize_runs(values, n, INTERVAL_SEQUENTIAL).median, 1);
        }
        printf("until 2%% or 31 runs, CV 5%%, AR(1) %g: covers %.1f%%\n", cases[i][0],
               100 * held / trials);
        assert_true(held / trials >= cases[i][1]);
    }
}

static void holds_the_levels_that_a_drift_went_through(void **state)
{
    (void)state;
    enum { N = 31 };
    int trials = trial_count(400, 10000);
    struct noise noise = noise_of(NORMAL, 0.01, 33);
    double before = 0;
    double after = 0;
    for (int trial = 0; trial < trials; trial++) {
        double values[N];
        draw_runs(&noise, values, N);
        for (size_t i = 0; i < N; i++)
            values[i] += 0.03 * (double)i / (N - 1);
        double level = 1 + 0.03 * erand48(noise.state);
        before += holds(summarize(values, N, INTERVAL_SEQUENTIAL).median, level);
        after += holds(summarize_runs(values, N, INTERVAL_SEQUENTIAL).median, level);
    }
    printf("a ramp of 3%%: the level at a random moment is held in %.1f%% unwidened and %.1f%% "
           "widened\n",
           100 * before / trials, 100 * after / trials);
    assert_true(before / trials < 0.7 && after / trials > 0.9);
}

static void stopping_and_speed_ups_use_the_widened_interval(void **state)
{
    (void)state;
    enum { N = 31 };
    double ramp[N];
    double steady[N];
    for (size_t i = 0; i < N; i++) {
        ramp[i] = 97 + 0.2 * (double)i;
        steady[i] = 50;
    }
    assert_true(stopping_precision(summarize(ramp, N, INTERVAL_SEQUENTIAL).median, 0) < 0.02);
    assert_false(stopping_reached(ramp, N, 0, 0.02));
    assert_true(dependence_exceeds_range(ramp, N, INTERVAL_SEQUENTIAL));
    assert_false(dependence_exceeds_range(steady, N, INTERVAL_SEQUENTIAL));

    struct sampling sampling = {INTERVAL_SEQUENTIAL, false};
    struct side slow = side_of((struct measurements){ramp, N, NULL}, sampling);
    struct side fast = side_of((struct measurements){steady, N, NULL}, sampling);
    struct estimate speedup = allocations_ratio(&slow, &fast);
    assert_close(speedup.low, 97.0 / 50);
    assert_close(speedup.high, 103.0 / 50);
    allocations_free(&slow.allocations);
    allocations_free(&fast.allocations);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(covers_at_a_fixed_number_of_runs),
        cmocka_unit_test(covers_with_the_stopping_rule),
        cmocka_unit_test(holds_the_levels_that_a_drift_went_through),
        cmocka_unit_test(stopping_and_speed_ups_use_the_widened_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
