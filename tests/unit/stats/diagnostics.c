/* Drift, warm-up, two modes, dependence and slow nodes: what they find, and their false alarms. */
#include "noise.h"
#include "vectors.h"

#include "stats/compare.h"
#include "stats/diagnostics.h"

#include <stdio.h>

static void matches_the_vectors(void **state)
{
    (void)state;
    AUTO_JSON json_object *vectors = vectors_load("samples");
    for (size_t i = 0; i < list_length(vectors); i++) {
        json_object *vector = list_item(vectors, i);
        struct sample sample = sample_of(vector, "values");
        double tick = field_number(vector, "tick");
        assert_int_equal(diagnose_drift(sample.values, sample.n) != 0, field_bool(vector, "drift"));
        assert_int_equal(diagnose_warm_up(sample.values, sample.n, tick, false),
                         field_bool(vector, "warm_up"));
        assert_false(diagnose_warm_up(sample.values, sample.n, tick, true));
        scale_runs(sample.values, sample.n, -1);
        assert_int_equal(diagnose_warm_up(sample.values, sample.n, tick, true),
                         field_bool(vector, "warm_up"));
    }
}

static void false_alarms_are_rare(void **state)
{
    (void)state;
    static const size_t sizes[] = {7, 11, 15, 31, 67};
    static const char *const names[] = {"drift", "warm-up", "two modes", "dependence"};
    int trials = trial_count(400, 10000);
    double worst[COUNT_OF(names)] = {0};
    for (enum shape shape = NORMAL; shape <= HEAVY_TAIL; shape++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            struct noise noise = noise_of(shape, 0.05, 12);
            double alarms[COUNT_OF(names)] = {0};
            for (int trial = 0; trial < trials; trial++) {
                double values[MOST_VALUES];
                draw_runs(&noise, values, sizes[i]);
                alarms[0] += diagnose_drift(values, sizes[i]) != 0;
                alarms[1] += diagnose_warm_up(values, sizes[i], 0, false);
                alarms[2] += outliers_two_modes(values, sizes[i], 0);
                alarms[3] += diagnose_dependence(values, sizes[i]);
            }
            for (size_t j = 0; j < COUNT_OF(names); j++)
                worst[j] = fmax(worst[j], alarms[j] / trials);
        }
    for (size_t j = 0; j < COUNT_OF(names); j++) {
        printf("%s: at most %.1f%% false alarms\n", names[j], 100 * worst[j]);
        assert_true(worst[j] <= 0.04 + chance_margin(0.04, trials));
    }
}

static void real_faults_are_found(void **state)
{
    (void)state;
    enum { N = 31 };
    int trials = trial_count(400, 10000);
    struct noise noise = noise_of(NORMAL, 0.01, 13);
    double found[4] = {0};
    for (int trial = 0; trial < trials; trial++) {
        double ramp[N];
        double cold[N];
        double modes[N];
        double sticky[N];
        draw_runs(&noise, cold, N);
        for (size_t i = 0; i < N; i++) {
            ramp[i] = cold[i] + 0.03 * (double)i / (N - 1);
            modes[i] = cold[i] + (erand48(noise.state) < 0.3 ? 0.1 : 0);
            sticky[i] = cold[i] + (i ? 0.5 * (sticky[i - 1] - 1) : 0);
        }
        cold[0] += 0.15;
        found[0] += diagnose_drift(ramp, N) > 0;
        found[1] += diagnose_warm_up(cold, N, 0, false);
        found[2] += outliers_two_modes(modes, N, 0);
        found[3] += diagnose_dependence(sticky, N);
    }
    scale_runs(found, COUNT_OF(found), 1.0 / trials);
    printf("in 31 runs: drift %.1f%%, warm-up %.1f%%, two modes %.1f%%, dependence %.1f%%\n",
           100 * found[0], 100 * found[1], 100 * found[2], 100 * found[3]);
    assert_true(found[0] > 0.93 && found[1] > 0.99 && found[2] > 0.93 && found[3] > 0.45);
}

static void a_long_series_keeps_its_drift(void **state)
{
    (void)state;
    enum { N = 50001 };
    AUTO_FREE double *values = xcalloc(N, sizeof *values);
    struct noise noise = noise_of(NORMAL, 0.02, 14);
    draw_runs(&noise, values, N);
    assert_close(diagnose_drift(values, N), 0);
    assert_false(diagnose_dependence(values, N));
    for (size_t i = 0; i < N; i++)
        values[i] -= 0.1 * ((double)i / N - 0.5);
    check_close("the drift", diagnose_drift(values, N), -0.1, 0.03);
}

enum { NODES = 16, RUNS = 128 };

/* Returns a bit for each node that is named, of runs on one node each. */
static unsigned judge_drawn(struct noise *noise, double first_node_factor)
{
    double costs[RUNS];
    size_t runs[NODES][RUNS];
    struct node nodes[NODES] = {0};
    draw_runs(noise, costs, RUNS);
    for (size_t i = 0; i < RUNS; i++) {
        size_t at = (size_t)(erand48(noise->state) * NODES);
        costs[i] *= at == 0 ? first_node_factor : 1;
        nodes[at].runs = runs[at];
        runs[at][nodes[at].run_count++] = i;
    }
    nodes_judge(costs, RUNS, nodes, NODES);
    unsigned named = 0;
    for (size_t i = 0; i < NODES; i++)
        named |= (unsigned)nodes[i].slow << i;
    return named;
}

static void a_slow_node_is_named_and_no_other(void **state)
{
    (void)state;
    int trials = trial_count(400, 10000);
    for (enum shape shape = NORMAL; shape <= SKEWED; shape++) {
        struct noise noise = noise_of(shape, 0.01, 15);
        double alarms = 0;
        double found = 0;
        for (int trial = 0; trial < trials; trial++) {
            alarms += judge_drawn(&noise, 1) != 0;
            found += judge_drawn(&noise, 1.05) == 1;
        }
        printf("%s: a node is named falsely in %.1f%%, and one 5%% slow alone in %.1f%%\n",
               shape_names[shape], 100 * alarms / trials, 100 * found / trials);
        assert_true(alarms / trials <= 0.04 && found / trials >= 0.95);
    }
}

static void a_node_is_measured_against_the_others(void **state)
{
    (void)state;
    const double costs[] = {1, 30, 2, 3, 50, 4, 5, 40, 6, 7, 8, 60};
    size_t on[] = {1, 4, 7, 11};
    struct node nodes[] = {{.runs = on, .run_count = 4}, {.runs = on, .run_count = 2}};
    nodes_judge(costs, COUNT_OF(costs), nodes, COUNT_OF(nodes));
    assert_close(nodes[0].ratio, 45 / 4.5);
    assert_true(nodes[0].slow && !nodes[1].slow && isnan(nodes[1].p));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_vectors),
        cmocka_unit_test(false_alarms_are_rare),
        cmocka_unit_test(real_faults_are_found),
        cmocka_unit_test(a_long_series_keeps_its_drift),
        cmocka_unit_test(a_slow_node_is_named_and_no_other),
        cmocka_unit_test(a_node_is_measured_against_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
