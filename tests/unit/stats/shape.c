/* Deciles, histograms and trimming, and their agreement with published ONE View reports. */
#include "vectors.h"

#include "stats/summary.h"

#include <stdlib.h>

enum { ONE_VIEW_INTERVALS = 20 };

static void assert_printed(double actual, json_object *list, size_t index)
{
    assert_close(round(100 * actual) / 100, number_at(list, index));
}

static void check_report(json_object *report)
{
    struct sample sample = sample_of(report, "times");
    struct summary summary = summarize(sample.values, sample.n, INTERVAL_FIXED);
    const double figures[] = {summary.min, summary.median.value, summary.mean, summary.max};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        assert_printed(figures[i], field(report, "min_med_avg_max"), i);

    AUTO_FREE double *sorted = order_sorted(sample.values, sample.n);
    double deciles[DECILE_COUNT];
    shape_deciles(sorted, sample.n, deciles);
    for (size_t i = 0; i < DECILE_COUNT; i++)
        assert_printed(deciles[i], field(report, "percentiles"), i);

    AUTO_ARENA struct arena arena = {0};
    struct histogram histogram = shape_histogram(&arena, sorted, sample.n, ONE_VIEW_INTERVALS);
    assert_int_equal(histogram.counts.count, list_length(field(report, "histogram")));
    for (size_t i = 0; i < histogram.counts.count; i++)
        assert_int_equal(histogram.counts.items[i], number_at(field(report, "histogram"), i));
}

static void agrees_with_one_view(void **state)
{
    (void)state;
    const char *samples = getenv("CAMPAIGN_SAMPLES");
    AUTO_FREE char *path = xformat("%s/oneview/stability_vectors.json",
                                   samples ? samples : TESTS_DIR "/../../../shared/samples");
    json_object *reports = json_object_from_file(path);
    if (!reports) {
        free(path);
        path = NULL;
        skip();
    }
    assert_int_equal(list_length(reports), 20);
    for (size_t i = 0; i < list_length(reports); i++)
        check_report(list_item(reports, i));
    json_object_put(reports);
}

static void deciles_are_values(void **state)
{
    (void)state;
    const double sorted[] = {1, 2, 3};
    const double expected[DECILE_COUNT] = {1, 1, 1, 2, 2, 2, 3, 3, 3, 3};
    double deciles[DECILE_COUNT];
    shape_deciles(sorted, COUNT_OF(sorted), deciles);
    assert_memory_equal(deciles, expected, sizeof expected);
}

static void assert_histogram(struct histogram histogram, double width, const int64_t *counts,
                             size_t bins)
{
    assert_close(histogram.width, width);
    assert_int_equal(histogram.counts.count, bins);
    assert_memory_equal(histogram.counts.items, counts, bins * sizeof *counts);
}

static void histograms_hold_every_value(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    const double sorted[] = {2, 2, 2, 4, 5, 9, 10};
    assert_histogram(shape_histogram(&arena, sorted, 7, 2), 4, (int64_t[]){5, 1, 1}, 3);
    assert_histogram(shape_histogram(&arena, sorted, 7, 0), 2, (int64_t[]){3, 2, 0, 2}, 4);
    assert_histogram(shape_histogram(&arena, sorted, 3, 20), 0, (int64_t[]){3}, 1);
}

static void the_farthest_lie_on_either_side(void **state)
{
    (void)state;
    const double values[] = {10, 2, 11, 15, 9};
    const bool expected[] = {false, true, false, true, false};
    bool marks[COUNT_OF(values)];
    shape_farthest(values, COUNT_OF(values), 2, marks);
    assert_memory_equal(marks, expected, sizeof expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_one_view),
        cmocka_unit_test(deciles_are_values),
        cmocka_unit_test(histograms_hold_every_value),
        cmocka_unit_test(the_farthest_lie_on_either_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
