/* Flags on odd runs: what they find, and how rarely they fire for nothing. */
#include "noise.h"
#include "vectors.h"

#include "stats/diagnostics.h"

#include <stdio.h>

enum { TRIALS = 4000 };

static const size_t sizes[] = {7, 15, 31};

static size_t count_marked(const double *values, size_t n, double tick, enum outlier_mark wanted)
{
    enum outlier_mark marks[MOST_VALUES];
    outliers_mark(values, n, tick, marks);
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        count += marks[i] == wanted;
    return count;
}

static void matches_the_vectors(void **state)
{
    (void)state;
    AUTO_JSON json_object *vectors = vectors_load("samples");
    for (size_t i = 0; i < list_length(vectors); i++) {
        json_object *vector = list_item(vectors, i);
        json_object *flagged = field(vector, "outliers");
        struct sample sample = sample_of(vector, "values");
        double tick = field_number(vector, "tick");
        enum outlier_mark marks[MOST_VALUES];
        outliers_mark(sample.values, sample.n, tick, marks);
        for (size_t j = 0; j < list_length(flagged); j++)
            assert_int_equal(marks[(size_t)number_at(flagged, j)], OUTLIER_FLAGGED);
        assert_int_equal(count_marked(sample.values, sample.n, tick, OUTLIER_NONE),
                         sample.n - list_length(flagged));
        assert_int_equal(outliers_two_modes(sample.values, sample.n, tick),
                         field_bool(vector, "two_modes"));
    }
}

static void too_few_values_have_no_flags(void **state)
{
    (void)state;
    const double values[] = {1000, 10, 10, 10, 10};
    assert_int_equal(count_marked(NULL, 0, 0, OUTLIER_FLAGGED), 0);
    assert_false(outliers_two_modes(NULL, 0, 0));
    assert_int_equal(count_marked(values, 4, 0, OUTLIER_FLAGGED), 0);
    assert_int_equal(count_marked(values, 5, 0, OUTLIER_FLAGGED), 1);
}

static void several_on_one_side_are_a_group(void **state)
{
    (void)state;
    const double slow[] = {10, 20, 10, 21, 10, 1, 10, 22, 10, 10};
    assert_int_equal(count_marked(slow, COUNT_OF(slow), 0, OUTLIER_HIGH_GROUP), 3);
    assert_int_equal(count_marked(slow, COUNT_OF(slow), 0, OUTLIER_FLAGGED), 1);
    const double fast[] = {10, 5, 10, 4, 10, 3, 10, 10};
    assert_int_equal(count_marked(fast, COUNT_OF(fast), 0, OUTLIER_LOW_GROUP), 3);
}

static void clean_runs_are_rarely_flagged(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct noise noise = noise_of(NORMAL, 0.01, 2);
        double values[MOST_VALUES];
        int flagged = 0;
        int split = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            draw_runs(&noise, values, sizes[i]);
            flagged += count_marked(values, sizes[i], 0, OUTLIER_FLAGGED) > 0;
            split += outliers_two_modes(values, sizes[i], 0);
        }
        printf("%zu normal runs: a flag in %.1f%%, two modes in %.1f%%\n", sizes[i],
               100.0 * flagged / TRIALS, 100.0 * split / TRIALS);
        assert_true(flagged <= 0.01 * TRIALS);
        assert_true(split <= 0.04 * TRIALS);
    }
}

/* Most of these values are equal, so their MAD is often 0. */
static void a_coarse_timer_raises_no_flag(void **state)
{
    (void)state;
    struct noise noise = noise_of(NORMAL, 0.04, 3);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (int trial = 0; trial < TRIALS; trial++) {
            double values[MOST_VALUES];
            draw_runs(&noise, values, sizes[i]);
            for (size_t j = 0; j < sizes[i]; j++)
                values[j] = round(10 * values[j]);
            assert_int_equal(count_marked(values, sizes[i], 1, OUTLIER_NONE), sizes[i]);
        }
}

static void a_spike_is_found(void **state)
{
    (void)state;
    static const double least[COUNT_OF(sizes)] = {0.28, 0.82, 0.98};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct noise noise = noise_of(NORMAL, 0.01, 4);
        int found = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double values[MOST_VALUES] = {0};
            enum outlier_mark marks[MOST_VALUES];
            draw_runs(&noise, values, sizes[i]);
            values[0] += 10 * noise.cv;
            outliers_mark(values, sizes[i], 0, marks);
            found += marks[0] == OUTLIER_FLAGGED;
        }
        printf("%zu runs: a spike of 10 sigma is flagged in %.1f%%\n", sizes[i],
               100.0 * found / TRIALS);
        assert_true(found >= least[i] * TRIALS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_vectors),
        cmocka_unit_test(too_few_values_have_no_flags),
        cmocka_unit_test(several_on_one_side_are_a_group),
        cmocka_unit_test(clean_runs_are_rarely_flagged),
        cmocka_unit_test(a_coarse_timer_raises_no_flag),
        cmocka_unit_test(a_spike_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
