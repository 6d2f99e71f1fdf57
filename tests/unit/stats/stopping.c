/* The stopping rule: where it stops, what it costs and how often it is right. */
#include "noise.h"
#include "vectors.h"

#include <stdio.h>

enum { TRIALS = 2000 };

static const double cvs[] = {0.005, 0.01, 0.02, 0.05};

static void matches_the_vectors(void **state)
{
    (void)state;
    AUTO_JSON json_object *vectors = vectors_load("stopping");
    for (size_t i = 0; i < list_length(vectors); i++) {
        json_object *vector = list_item(vectors, i);
        struct sample sample = sample_of(vector, "values");
        double target = field_number(vector, "target");
        size_t most = (size_t)field_int(vector, "max_runs", 0);
        size_t n = 0;
        while (n < most && !stopping_reached(sample.values, n, 0, target))
            n++;
        struct estimate median = summarize(sample.values, n, INTERVAL_SEQUENTIAL).median;
        assert_int_equal(n, field_int(vector, "stops_at", 0));
        assert_int_equal(stopping_reached(sample.values, n, 0, target),
                         field_bool(vector, "reached"));
        assert_close(median.value, field_number(vector, "median"));
        assert_close(median.low, field_number(vector, "lo"));
        assert_close(median.high, field_number(vector, "hi"));
    }
}

static void precision_is_half_the_width_or_half_a_tick(void **state)
{
    (void)state;
    assert_close(stopping_precision((struct estimate){10, 9, 13}, 1), 0.2);
    assert_close(stopping_precision((struct estimate){10, 10, 10}, 1), 0.05);
    assert_close(stopping_precision((struct estimate){-10, -11, -9}, 0), 0.1);
    assert_close(stopping_precision((struct estimate){0, 0, 0}, 0), 0);
    assert_close(stopping_precision((struct estimate){10, NAN, NAN}, 1), NAN);
    assert_true(isinf(stopping_precision((struct estimate){0, -1, 1}, 0)));
}

static void only_looks_decide(void **state)
{
    (void)state;
    const double values[] = {10, 10, 10, 10, 10, 10, 10, 99};
    assert_false(stopping_reached(NULL, 0, 0, 0.02));
    assert_false(stopping_reached(values, 6, 0, 0.02));
    assert_true(stopping_reached(values, 7, 0, 0.02));
    assert_true(stopping_reached(values, 8, 0, 0.02));
    assert_false(stopping_reached(values, 7, 1, 0.02));
    const double gapped[] = {10, 10, 10, 10, 10, 10, 10, 10, 10, 10, NAN};
    assert_false(stopping_reached(gapped, COUNT_OF(gapped), 0, 0.02));
}

struct score {
    double coverage, mean_runs, reached;
};

static struct score simulate(enum shape shape, double cv, double target, size_t most)
{
    struct noise noise = noise_of(shape, cv, 1);
    struct score sum = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        struct summary summary = run_adaptively(&noise, target, most);
        sum.coverage += holds(summary.median, 1);
        sum.mean_runs += (double)summary.n;
        sum.reached += stopping_precision(summary.median, 0) <= target;
    }
    struct score mean = {sum.coverage / TRIALS, sum.mean_runs / TRIALS, sum.reached / TRIALS};
    printf("target %g%% within %zu, %s, CV %g%%: covers %.1f%%, %.1f runs, reached %.0f%%\n",
           100 * target, most, shape_names[shape], 100 * cv, 100 * mean.coverage, mean.mean_runs,
           100 * mean.reached);
    assert_true(mean.coverage >= 0.94);
    return mean;
}

static void covers_at_the_expected_cost(void **state)
{
    (void)state;
    static const struct {
        enum shape shape;
        double target;
        double runs[COUNT_OF(cvs)];
    } rows[] = {
        {NORMAL, 0.01, {7.3, 15, 57, 199}},       {SKEWED, 0.01, {7.5, 11, 27, 151}},
        {HEAVY_TAIL, 0.01, {7.4, 10, 26, 146}},   {MODES_70_30, 0.01, {7.0, 30, 55, 75}},
        {MODES_50_50, 0.01, {7.0, 25, 192, 197}}, {NORMAL, 0.02, {7.0, 7.3, 15, 91}},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        for (size_t j = 0; j < COUNT_OF(cvs); j++) {
            struct score record = simulate(rows[i].shape, cvs[j], rows[i].target, 200);
            check_close("the mean number of runs", record.mean_runs, rows[i].runs[j], 0.1);
        }
}

static void covers_with_the_defaults(void **state)
{
    (void)state;
    for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
        for (size_t j = 0; j < COUNT_OF(cvs); j++)
            simulate(shape, cvs[j], 0.02, 31);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_vectors),
        cmocka_unit_test(precision_is_half_the_width_or_half_a_tick),
        cmocka_unit_test(only_looks_decide),
        cmocka_unit_test(covers_at_the_expected_cost),
        cmocka_unit_test(covers_with_the_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
