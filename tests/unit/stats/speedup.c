/* Ratios of medians, and how often their intervals hold the truth. */
#include "noise.h"
#include "vectors.h"

#include "stats/summary.h"

#include <stdio.h>

enum { TRIALS = 2000, ADAPTIVE = 0 };

static struct estimate median_of(json_object *vector, const char *key)
{
    struct sample sample = sample_of(vector, key);
    return summarize(sample.values, sample.n, INTERVAL_FIXED).median;
}

static void matches_the_vectors(void **state)
{
    (void)state;
    AUTO_JSON json_object *vectors = vectors_load("pairs");
    for (size_t i = 0; i < list_length(vectors); i++) {
        json_object *vector = list_item(vectors, i);
        struct estimate ratio = estimate_ratio(median_of(vector, "b"), median_of(vector, "a"));
        assert_close(ratio.value, field_number(vector, "median_ratio"));
        assert_close(ratio.low, number_at(field(vector, "median_ratio_ci"), 0));
        assert_close(ratio.high, number_at(field(vector, "median_ratio_ci"), 1));
    }
}

static void needs_positive_values(void **state)
{
    (void)state;
    struct estimate good = {2, 1, 3};
    assert_close(estimate_ratio(good, (struct estimate){0, 0, 0}).value, NAN);
    assert_close(estimate_ratio((struct estimate){-2, -3, -1}, good).value, NAN);
    assert_close(estimate_ratio((struct estimate){NAN, NAN, NAN}, good).value, NAN);
    struct estimate open = estimate_ratio(good, (struct estimate){1, 0, 2});
    assert_close(open.value, 2);
    assert_close(open.low, NAN);
    assert_close(open.high, NAN);
}

static void efficiency_and_balance(void **state)
{
    (void)state;
    struct estimate efficiency = estimate_times((struct estimate){3, 2, 4}, 0.25);
    assert_close(efficiency.value, 0.75);
    assert_close(efficiency.low, 0.5);
    assert_close(efficiency.high, 1);
    assert_close(load_balance(6, 4, 2), 0.75);
    assert_close(load_balance(0, 0, 2), NAN);
    assert_close(load_balance(1, 1, 0), NAN);
}

static struct estimate measure(struct noise *noise, size_t n)
{
    if (n == ADAPTIVE)
        return run_adaptively(noise, 0.02, 31).median;
    double values[MOST_VALUES];
    draw_runs(noise, values, n);
    return summarize(values, n, INTERVAL_FIXED).median;
}

static double coverage(struct noise a, struct noise b, size_t n)
{
    int held = 0;
    for (int trial = 0; trial < TRIALS; trial++)
        held += holds(estimate_ratio(estimate_times(measure(&b, n), 4), measure(&a, n)), 4);
    return (double)held / TRIALS;
}

/* With equal spreads, and with the tenfold difference that is common across scales. */
static void intervals_cover(void **state)
{
    (void)state;
    static const size_t sizes[] = {7, 31, ADAPTIVE};
    static const double other_cvs[] = {0.02, 0.002};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        double worst = 1;
        for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
            for (size_t j = 0; j < COUNT_OF(other_cvs); j++)
                worst = fmin(worst, coverage(noise_of(shape, 0.02, 5),
                                             noise_of(shape, other_cvs[j], 6), sizes[i]));
        printf("%zu runs a side (0 is adaptive): covers at least %.1f%%\n", sizes[i], 100 * worst);
        assert_true(worst >= 0.94);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_vectors),
        cmocka_unit_test(needs_positive_values),
        cmocka_unit_test(efficiency_and_balance),
        cmocka_unit_test(intervals_cover),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
