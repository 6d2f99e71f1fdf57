/* The time lost against ideal scaling: how often it is seen, and how often its shares hold. */
#include "noise.h"
#include "vectors.h"

#include "stats/loss.h"

#include <stdio.h>

enum { TRIALS = 2000, MOST_RUNS = 31 };

static struct bounded median_of(const double *values, size_t n, double tick)
{
    struct side side =
        side_of((struct measurements){values, n, NULL}, (struct sampling){INTERVAL_FIXED, false});
    allocations_free(&side.allocations);
    return bounded_median(&side, tick);
}

static void distances_add_in_squares(void **state)
{
    (void)state;
    struct bounded loss = loss_against((struct bounded){{7, 6.7, 7.6}, true},
                                       (struct bounded){{8, 4.8, 9.6}, true}, 0.25, 0);
    assert_close(loss.figure.value, 5);
    assert_close(loss.figure.low, 4.5);
    assert_close(loss.figure.high, 6);
    struct bounded exact = {{10, 10, 10}, true};
    assert_close(loss_against(exact, exact, 0.5, 0.1).figure.low, 4);
}

static void rounding_and_trifles_are_no_loss(void **state)
{
    (void)state;
    const double before[] = {0.03};
    const double after[] = {0.02};
    struct bounded loss =
        loss_against(median_of(after, 1, 0.01), median_of(before, 1, 0.01), 0.5, 0);
    assert_false(loss_is_shown(loss, 0.02));
    loss = loss_against(median_of(after, 1, 0), median_of(before, 1, 0), 0.5, 0);
    assert_true(loss_is_shown(loss, 0.02));
    assert_close(bounded_estimate(loss).low, NAN);
    assert_false(loss_is_shown((struct bounded){{1, 1, 1}, true}, 100));
}

/* A program of two timers, each with noise of its own. */
struct program {
    struct bounded part, whole;
};

static struct program measure(struct noise *noise, size_t n, double first, double second)
{
    double part[MOST_RUNS];
    double whole[MOST_RUNS];
    draw_runs(noise, part, n);
    draw_runs(noise, whole, n);
    for (size_t i = 0; i < n; i++) {
        part[i] *= first;
        whole[i] = part[i] + second * whole[i];
    }
    return (struct program){median_of(part, n, 0), median_of(whole, n, 0)};
}

static void shares_hold_and_ideal_scaling_has_none(void **state)
{
    (void)state;
    for (enum shape shape = NORMAL; shape <= HEAVY_TAIL; shape++)
        for (size_t n = 7; n <= MOST_RUNS; n += MOST_RUNS - 7) {
            struct noise noise = noise_of(shape, 0.05, (unsigned short)n);
            int shown = 0;
            int held = 0;
            int false_alarms = 0;
            for (int trial = 0; trial < TRIALS; trial++) {
                struct program one = measure(&noise, n, 8, 16);
                struct program ideal = measure(&noise, n, 2, 4);
                struct program four = measure(&noise, n, 2 + 3, 4 + 1);
                false_alarms += loss_is_shown(loss_against(ideal.whole, one.whole, 0.25, 0), 6);
                struct bounded all = loss_against(four.whole, one.whole, 0.25, 0);
                if (!loss_is_shown(all, 10))
                    continue;
                shown++;
                held +=
                    holds(loss_share(loss_against(four.part, one.part, 0.25, 0), all).figure, 0.75);
            }
            printf("%s, %zu runs: shown %d, held %.1f%%, false alarms %.1f%%\n", shape_names[shape],
                   n, shown, 100.0 * held / shown, 100.0 * false_alarms / TRIALS);
            assert_true(shown > 0.98 * TRIALS);
            assert_true(held >= 0.94 * shown);
            assert_true(false_alarms <= 0.025 * TRIALS);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(distances_add_in_squares),
                                       cmocka_unit_test(rounding_and_trifles_are_no_loss),
                                       cmocka_unit_test(shares_hold_and_ideal_scaling_has_none)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
