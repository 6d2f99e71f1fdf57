/* More failures than the base had: what is found, and how often two flaky sides raise an alarm. */
#include "noise.h"
#include "vectors.h"

#include "stats/failures.h"

#include <stdio.h>

enum { RUNS = 7, PAIRS = 500 };

static struct failure_pair pairs[PAIRS];
static bool failing[PAIRS];

static size_t count_failing(size_t count)
{
    failures_judge(pairs, count, failing);
    size_t marked = 0;
    for (size_t i = 0; i < count; i++)
        marked += failing[i];
    return marked;
}

static void fill(size_t count, int base, int new)
{
    for (size_t i = 0; i < count; i++)
        pairs[i] = (struct failure_pair){{RUNS, base}, {RUNS, new}};
}

static void plain_cases_are_judged_plainly(void **state)
{
    (void)state;
    static const struct {
        size_t pairs, struck;
        int base, new;
        size_t marked;
    } cases[] = {
        {1, 1, 0, 14, 1},   {1, 1, 0, 4, 1},     {1, 1, 0, 3, 0},
        {1, 1, 12, 14, 0},  {1, 1, 14, 0, 0},    {PAIRS, 1, 0, 14, 1},
        {90, 90, 0, 1, 90}, {PAIRS, 2, 0, 1, 0}, {PAIRS, PAIRS, 0, 14, PAIRS},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fill(cases[i].pairs, 0, 0);
        fill(cases[i].struck, cases[i].base, cases[i].new);
        assert_int_equal(count_failing(cases[i].pairs), cases[i].marked);
    }
    /* All 4 fall on one side in 7 * 8 * 9 * 10 of 14 * 15 * 16 * 17 orders. */
    assert_close(failures_p((struct failure_pair){{RUNS, 0}, {RUNS, 4}}), 5040.0 / 57120 / 2);
}

static struct outcomes draw_outcomes(struct noise *noise, int runs, double rate)
{
    struct outcomes outcomes = {0};
    while (outcomes.ok < runs)
        ++*(erand48(noise->state) < rate ? &outcomes.failed : &outcomes.ok);
    return outcomes;
}

static void equally_flaky_sides_raise_few_alarms(void **state)
{
    (void)state;
    static const double rates[] = {0.02, 0.1, 0.2, 0.33, 0.5};
    static const size_t counts[] = {1, 20, PAIRS};
    static const int runs[][2] = {{RUNS, RUNS}, {31, RUNS}, {RUNS, 31}};
    struct noise noise = noise_of(NORMAL, 0, 50);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        int trials = counts[i] < PAIRS ? trial_count(300, 20000) : trial_count(20, 1000);
        double worst = 0;
        for (size_t j = 0; j < COUNT_OF(rates) * COUNT_OF(runs); j++) {
            double rate = rates[j / COUNT_OF(runs)];
            const int *sides = runs[j % COUNT_OF(runs)];
            double alarms = 0;
            for (int trial = 0; trial < trials; trial++) {
                for (size_t k = 0; k < counts[i]; k++) {
                    pairs[k].base = draw_outcomes(&noise, sides[0], rate);
                    pairs[k].new = draw_outcomes(&noise, sides[1], rate);
                }
                alarms += count_failing(counts[i]) > 0;
            }
            worst = fmax(worst, alarms / trials);
        }
        printf("%zu equally flaky pairs: a false alarm in at most %.1f%%\n", counts[i],
               100 * worst);
        assert_true(worst <= 0.06 + chance_margin(0.06, trials));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_cases_are_judged_plainly),
        cmocka_unit_test(equally_flaky_sides_raise_few_alarms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
