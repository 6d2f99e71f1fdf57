/* Hundreds of pairs at once: one large change is found, and no change raises few alarms. */
#include "sources.h"
#include "vectors.h"

#include "stats/compare.h"
#include "stats/laws.h"

#include <stdlib.h>

enum { PAIRS = 500, RUNS = 7, MOST_PAIRS = 20000 };

static const struct verdict_terms usual = {COMPARE_ALPHA, COMPARE_THRESHOLD, false};
static struct source sources[MOST_SOURCES];
static struct comparison all[MOST_PAIRS];

static enum verdict verdict_at(size_t i)
{
    return compare_verdict(compare_change(&all[i]), all[i].adjusted_p, usual);
}

static bool has_alarm(size_t count)
{
    family_adjust(all, count, usual);
    for (size_t i = 0; i < count; i++)
        if (verdict_at(i) >= VERDICT_FASTER)
            return true;
    return false;
}

static struct comparison drawn(struct source *source, size_t n, double factor)
{
    double runs[2 * RUNS];
    draw_from(source, runs, n, 1);
    draw_from(source, runs + n, n, factor);
    return compare_samples(MEASURED(runs, n), MEASURED(runs + n, n), COMPARE_ALPHA);
}

static void students_law_matches_its_table(void **state)
{
    (void)state;
    for (size_t degrees = 1; degrees < 200; degrees += 1 + degrees / 4)
        assert_true(fabs(student_reach(0.05, (double)degrees) / student_factor(degrees) - 1) <
                    1e-3);
    assert_close(student_p(1000, 1) / (2 * atan(0.001) / M_PI), 1);
    assert_close(student_p(0.5, 2), 1 - 0.5 / 1.5);
    assert_true(student_p(INFINITY, 4) == 0 && student_p(0, 4) == 1);
    assert_true(fabs(normal_reach(0.05) - 1.959964) < 1e-6);
}

/* The pairs take turns among `count` sources. */
static void hold_to_the_bar(const char *name, struct source *among, size_t count)
{
    if (!count)
        abort();
    int trials = trial_count(12, 1000);
    double alarms = 0;
    double found = 0;
    for (int trial = 0; trial < trials; trial++) {
        for (size_t i = 0; i < PAIRS; i++)
            all[i] = drawn(&among[i % count], RUNS, 1);
        alarms += has_alarm(PAIRS);
        all[0] = drawn(&among[(size_t)trial % count], RUNS, 2);
        family_adjust(all, PAIRS, usual);
        found += verdict_at(0) == VERDICT_SLOWER;
    }
    printf("%s: 500 unchanged pairs raise an alarm in %.1f%%; one doubling is found in %.1f%%\n",
           name, 100 * alarms / trials, 100 * found / trials);
    assert_true(alarms / trials <= 0.06 + chance_margin(0.06, trials));
    assert_true(found / trials >= 0.98 - chance_margin(0.98, trials));
}

static void one_doubling_in_500_is_found_and_nothing_else(void **state)
{
    (void)state;
    size_t count = load_sources(sources, 30);
    for (size_t i = 0; i < count; i++)
        hold_to_the_bar(sources[i].name, &sources[i], 1);
    hold_to_the_bar("all of these mixed", sources, count);
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *name = xformat("%s, runs in their recorded order", sources[i].name);
        sources[i].in_order = true;
        if (sources[i].length)
            hold_to_the_bar(name, &sources[i], 1);
    }
}

static void thousands_of_pairs_that_are_all_slower_are_all_found(void **state)
{
    (void)state;
    struct source source = {.noise = noise_of(NORMAL, 0.01, 31)};
    static const size_t counts[] = {90, PAIRS, MOST_PAIRS};
    static const double factors[] = {1.15, 2};
    for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(factors); i++) {
        size_t count = counts[i / COUNT_OF(factors)];
        for (size_t j = 0; j < count; j++)
            all[j] = drawn(&source, RUNS, factors[i % COUNT_OF(factors)]);
        family_adjust(all, count, usual);
        for (size_t j = 0; j < count; j++)
            assert_int_equal(verdict_at(j), VERDICT_SLOWER);
    }
}

static void ties_and_strays_hide_no_doubling(void **state)
{
    (void)state;
    static const double cases[][2][RUNS] = {
        {{1, 1, 1, 1, 1, 1, 1}, {2, 2, 2, 2, 2, 2, 2}},
        {{0}, {1, 1, 1, 1, 1, 1, 1}},
        {{10, 10, 11, 10, 10, 10, 11}, {20, 21, 20, 20, 90, 20, 21}},
        {{14, 10, 10.1, 10, 9.9, 10, 10.1}, {20, 20.1, 20, 20, 19.9, 20, 20.1}},
        {{30, 10, 10.1, 10, 9.9, 10, 10.1}, {60, 20.1, 20, 20, 19.9, 20, 20.1}},
    };
    struct source source = {.noise = noise_of(NORMAL, 0.01, 32)};
    for (size_t i = 0; i < PAIRS; i++)
        all[i] = i < COUNT_OF(cases) ? compare_samples(MEASURED(cases[i][0], RUNS),
                                                       MEASURED(cases[i][1], RUNS), COMPARE_ALPHA)
                                     : drawn(&source, RUNS, 1);
    family_adjust(all, PAIRS, usual);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(verdict_at(i), VERDICT_SLOWER);
}

static void pairs_that_all_lean_one_way_are_found_together(void **state)
{
    (void)state;
    static const double base[RUNS] = {10, 10.1, 10.2, 30, 9.9, 9.8, 10.3};
    static const double twice[RUNS] = {20, 20.1, 20.2, 20.3, 19.9, 19.8, 19.7};
    struct source source = {.noise = noise_of(NORMAL, 0.01, 34)};
    for (size_t i = 0; i < PAIRS; i++)
        all[i] = i % 5 ? compare_samples(MEASURED(base, RUNS), MEASURED(twice, RUNS), COMPARE_ALPHA)
                       : drawn(&source, RUNS, 1);
    family_adjust(all, PAIRS, usual);
    for (size_t i = 0; i < PAIRS; i++)
        assert_int_equal(verdict_at(i) == VERDICT_SLOWER, i % 5 > 0);
}

static void few_runs_show_a_doubling_and_little_else(void **state)
{
    (void)state;
    static const size_t counts[] = {1, 20, PAIRS};
    size_t kinds = load_sources(sources, 33);
    for (size_t n = 1; n < RUNS; n++)
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            int trials = trial_count(2000, 200000) / (int)counts[i];
            double alarms = 0;
            double found = 0;
            for (int trial = 0; trial < trials; trial++) {
                struct source *source = &sources[(size_t)trial % kinds];
                for (size_t j = 0; j < counts[i]; j++)
                    all[j] = drawn(source, n, 1);
                alarms += has_alarm(counts[i]);
                all[0] = drawn(source, n, 2);
                family_adjust(all, counts[i], usual);
                found += verdict_at(0) == VERDICT_SLOWER;
            }
            printf(
                "%zu pairs of %zu runs a side: false alarms %.1f%%, finds a doubling in %.1f%%\n",
                counts[i], n, 100 * alarms / trials, 100 * found / trials);
            assert_true(alarms / trials <= 0.06 + chance_margin(0.06, trials));
            assert_true(found / trials >= 0.85 - chance_margin(0.85, trials));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(students_law_matches_its_table),
        cmocka_unit_test(one_doubling_in_500_is_found_and_nothing_else),
        cmocka_unit_test(thousands_of_pairs_that_are_all_slower_are_all_found),
        cmocka_unit_test(ties_and_strays_hide_no_doubling),
        cmocka_unit_test(pairs_that_all_lean_one_way_are_found_together),
        cmocka_unit_test(few_runs_show_a_doubling_and_little_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
