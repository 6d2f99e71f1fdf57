/* The median, its interval and the descriptive figures. */
#include "vectors.h"

#include "stats/summary.h"

static void matches_the_vectors(void **state)
{
    (void)state;
    AUTO_JSON json_object *vectors = vectors_load("samples");
    for (size_t i = 0; i < list_length(vectors); i++) {
        json_object *vector = list_item(vectors, i);
        json_object *interval = field(vector, "median_ci");
        struct sample sample = sample_of(vector, "values");
        struct summary summary = summarize(sample.values, sample.n, INTERVAL_FIXED);
        assert_int_equal(summary.n, field_int(vector, "n", 0));
        assert_close(summary.min, field_number(vector, "min"));
        assert_close(summary.max, field_number(vector, "max"));
        assert_close(summary.mean, field_number(vector, "mean"));
        assert_close(summary.stddev, field_number(vector, "stddev"));
        AUTO_FREE double *sorted = order_sorted(sample.values, sample.n);
        assert_close(order_mad(sorted, sample.n), field_number(vector, "mad"));
        assert_close(summary.q1, field_number(vector, "q1"));
        assert_close(summary.q3, field_number(vector, "q3"));
        assert_close(summary.median.value, field_number(vector, "median"));
        assert_close(summary.median.low, field_number(interval, "lo"));
        assert_close(summary.median.high, field_number(interval, "hi"));
        assert_int_equal(rank_fixed(sample.n), field_int(interval, "k", 0));
    }
}

static void nothing_is_defined_without_values(void **state)
{
    (void)state;
    struct summary none = summarize(NULL, 0, INTERVAL_SEQUENTIAL);
    double figures[] = {none.median.value, none.median.low, none.median.high, none.min, none.max,
                        none.mean,         none.stddev,     none.q1,          none.q3};
    assert_int_equal(none.n, 0);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        assert_true(isnan(figures[i]));
}

/* The values are n, n - 1, ... 1, so the k-th smallest is k. */
static struct estimate median_of_countdown(size_t n, enum interval_kind kind)
{
    AUTO_FREE double *values = xcalloc(n, sizeof *values);
    for (size_t i = 0; i < n; i++)
        values[i] = (double)(n - i);
    struct estimate median = summarize(values, n, kind).median;
    assert_close(values[0], (double)n);
    return median;
}

static void sequential_interval_keeps_the_last_looks_rank(void **state)
{
    (void)state;
    static const struct {
        size_t n;
        double low, high;
    } cases[] = {{6, NAN, NAN}, {7, 1, 7}, {10, 1, 10}, {31, 9, 23}, {44, 9, 36}, {500, 80, 421}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct estimate median = median_of_countdown(cases[i].n, INTERVAL_SEQUENTIAL);
        assert_close(median.low, cases[i].low);
        assert_close(median.high, cases[i].high);
    }
}

static void takes_a_million_values(void **state)
{
    (void)state;
    struct estimate median = median_of_countdown(1000000, INTERVAL_FIXED);
    assert_close(median.value, 500000.5);
    assert_close(median.low, 499020); /* 1.96 standard deviations of 500 */
    assert_close(median.high, 500981);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_vectors),
        cmocka_unit_test(nothing_is_defined_without_values),
        cmocka_unit_test(sequential_interval_keeps_the_last_looks_rank),
        cmocka_unit_test(takes_a_million_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
