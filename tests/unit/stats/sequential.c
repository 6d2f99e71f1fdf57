/* Comparing until the verdict is in: how often it errs, and what it costs. */
#include "noise.h"
#include "vectors.h"

#include "stats/stopping.h"

#include <stdio.h>

static const double cvs[] = {0.005, 0.01, 0.02, 0.05};

struct score {
    double alarms; /* the share of campaigns with a verdict of faster or slower */
    double slower, runs;
};

static struct score simulate(double cv, double factor, size_t challengers, int trials)
{
    struct noise noise = noise_of(NORMAL, cv, 10);
    struct sequential_terms terms = {challengers, COMPARE_THRESHOLD, false, 0};
    struct score sum = {0};
    for (int trial = 0; trial < trials; trial++) {
        double base[SEQUENTIAL_LAST_LOOK];
        double other[SEQUENTIAL_LAST_LOOK];
        draw_runs(&noise, base, SEQUENTIAL_LAST_LOOK);
        bool alarm = false;
        for (size_t i = 0; i < challengers; i++) {
            struct sequential_state state = {0};
            size_t n = 0;
            draw_runs(&noise, other, SEQUENTIAL_LAST_LOOK);
            scale_runs(other, SEQUENTIAL_LAST_LOOK, factor);
            while (!state.over) {
                n = sequential_next_look(n);
                state = sequential_step(MEASURED(base, n), MEASURED(other, n), terms);
            }
            alarm = alarm || state.verdict >= VERDICT_FASTER;
            sum.slower += state.verdict == VERDICT_SLOWER;
            sum.runs += (double)n;
        }
        sum.alarms += alarm;
    }
    double pairs = trials * (double)challengers;
    return (struct score){sum.alarms / trials, sum.slower / pairs, sum.runs / pairs};
}

static void one_challenger_meets_the_bar(void **state)
{
    (void)state;
    static const double powers[] = {1, 1, 0.999, 0.8};
    int trials = trial_count(400, 10000);
    for (size_t i = 0; i < COUNT_OF(cvs); i++) {
        struct score equal = simulate(cvs[i], 1, 1, trials);
        struct score slower = simulate(cvs[i], 1.03, 1, trials);
        printf("CV %g%%: false alarms %.1f%% (%.1f runs), finds +3%% in %.1f%% (%.1f runs)\n",
               100 * cvs[i], 100 * equal.alarms, equal.runs, 100 * slower.slower, slower.runs);
        assert_true(equal.alarms <= 0.06 + chance_margin(0.06, trials));
        assert_true(fabs(slower.slower - powers[i]) <= 0.03 + chance_margin(powers[i], trials));
    }
}

static void many_challengers_raise_no_more_alarms(void **state)
{
    (void)state;
    int trials = trial_count(100, 4000);
    for (size_t challengers = 4; challengers <= 20; challengers += 16) {
        struct score equal = simulate(0.05, 1, challengers, trials);
        printf("%zu challengers: a false alarm in %.1f%%\n", challengers, 100 * equal.alarms);
        assert_true(equal.alarms <= 0.06 + chance_margin(0.06, trials));
    }
}

static void only_looks_decide(void **state)
{
    (void)state;
    const double base[] = {10, 11, 12, 13, 14, 15, 16, 99};
    const double high[] = {20, 21, 22, 23, 24, 25, 26, 1};
    const double zeros[7] = {0};
    struct sequential_terms terms = {1, COMPARE_THRESHOLD, false, 0};
    assert_false(sequential_step(MEASURED(base, 8), MEASURED(high, 6), terms).over);
    assert_int_equal(sequential_step(MEASURED(base, 8), MEASURED(high, 8), terms).verdict,
                     VERDICT_SLOWER);
    terms.higher_is_better = true;
    assert_int_equal(sequential_step(MEASURED(base, 7), MEASURED(high, 7), terms).verdict,
                     VERDICT_FASTER);
    struct sequential_state fallen = sequential_step(MEASURED(base, 7), MEASURED(zeros, 7), terms);
    assert_true(fallen.over && fallen.verdict == VERDICT_SLOWER);
    assert_int_equal(sequential_step(MEASURED(zeros, 7), MEASURED(zeros, 7), terms).verdict,
                     VERDICT_SAME);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_challenger_meets_the_bar),
        cmocka_unit_test(many_challengers_raise_no_more_alarms),
        cmocka_unit_test(only_looks_decide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
