/* Comparing two samples: the vectors, the fast methods against plain ones, and the error rates. */
#include "noise.h"
#include "vectors.h"

#include "stats/compare.h"
#include "stats/laws.h"
#include "stats/summary.h"

#include <stdio.h>

static const struct verdict_terms usual = {COMPARE_ALPHA, COMPARE_THRESHOLD, false};
static const double cvs[] = {0.005, 0.01, 0.02, 0.05};
static const size_t sizes[] = {7, 15, 31};

static void matches_the_vectors(void **state)
{
    (void)state;
    AUTO_JSON json_object *vectors = vectors_load("pairs");
    for (size_t i = 0; i < list_length(vectors); i++) {
        json_object *vector = list_item(vectors, i);
        struct sample a = sample_of(vector, "a");
        struct sample b = sample_of(vector, "b");
        struct comparison found =
            compare_samples(MEASURED(a.values, a.n), MEASURED(b.values, b.n), COMPARE_ALPHA);
        assert_close(found.u, field_number(vector, "u"));
        assert_close(found.p / field_number(vector, "p"), 1);
        assert_close(found.ratio.value, field_number(vector, "hl_ratio"));
        assert_close(found.ratio.low, number_at(field(vector, "hl_ci"), 0));
        assert_close(found.ratio.high, number_at(field(vector, "hl_ci"), 1));
        assert_string_equal(verdict_names[compare_verdict(found.ratio, found.p, usual)],
                            field_text(vector, "verdict"));
    }
}

static void holm_matches_its_vector(void **state)
{
    (void)state;
    AUTO_JSON json_object *vector = vectors_load("holm");
    struct sample p = sample_of(vector, "p");
    p.values[p.n] = NAN;
    compare_holm(p.values, p.n + 1);
    for (size_t i = 0; i <= p.n; i++)
        assert_close(p.values[i], number_at(field(vector, "adjusted"), i));
}

static void the_exact_law_obeys_its_recurrence(void **state)
{
    (void)state;
    enum { SIDE = 50, CENTRE = SIDE * SIDE / 2 };
    static double law[SIDE + 1][CENTRE + 1];
    for (size_t m = 0; m <= SIDE; m++)
        law[m][0] = 1;
    for (size_t n = 1; n <= SIDE; n++)
        for (size_t m = 1; m <= SIDE; m++)
            for (size_t u = CENTRE + 1; u-- > 0;)
                law[m][u] = ((u >= m ? (double)n * law[m][u - m] : 0) + (double)m * law[m - 1][u]) /
                            (double)(n + m);
    for (size_t m = 1; m <= SIDE; m += 7) {
        struct u_law fast = u_law_untied(SIDE, m);
        AUTO_FREE double *table = fast.cumulative;
        double sum = 0;
        for (size_t u = 0; u <= SIDE * m / 2; u++) {
            sum += law[m][u];
            assert_close(u_law_at_most(&fast, (double)u) / sum, 1);
        }
    }
}

static void selection_agrees_with_sorting_all_ratios(void **state)
{
    (void)state;
    struct noise noise = noise_of(SKEWED, 0.5, 7);
    for (size_t trial = 0; trial < 200; trial++) {
        size_t n = 4 + trial % 13;
        size_t m = 4 + trial % 11;
        double runs[32];
        double ratios[MOST_VALUES];
        draw_runs(&noise, runs, n + m);
        for (size_t i = 0; trial % 2 && i < n + m; i++)
            runs[i] = ceil(4 * runs[i]);
        for (size_t i = 0; i < n * m; i++)
            ratios[i] = log(runs[n + i % m] / runs[i / m]);
        AUTO_FREE double *sorted = order_sorted(ratios, n * m);
        struct u_law law = u_law_untied(n, m);
        AUTO_FREE double *table = law.cumulative;
        size_t k = u_law_rank(&law, COMPARE_ALPHA);
        struct estimate ratio =
            compare_samples(MEASURED(runs, n), MEASURED(runs + n, m), COMPARE_ALPHA).ratio;
        assert_close(ratio.value, exp(order_quantile(sorted, n * m, 0.5)));
        assert_close(ratio.low, exp(sorted[k - 1]));
        assert_close(ratio.high, exp(sorted[n * m - k]));
    }
}

static enum verdict verdict_of(struct measurements a, struct measurements b)
{
    struct comparison found = compare_samples(a, b, COMPARE_ALPHA);
    return compare_verdict(compare_change(&found), found.p, usual);
}

static void no_runs_have_no_verdict(void **state)
{
    (void)state;
    const double good[] = {1, 1, 1, 1, 1, 1, 1};
    assert_int_equal(verdict_of(MEASURED(good, 7), MEASURED(NULL, 0)), VERDICT_UNDECIDED);
    assert_int_equal(verdict_of(MEASURED(NULL, 0), MEASURED(good, 7)), VERDICT_UNDECIDED);
}

static void values_without_a_ratio_have_a_difference(void **state)
{
    (void)state;
    static const struct {
        double a[7], b[7];
        double difference;
        enum verdict verdict, back;
    } cases[] = {
        {{0}, {5, 5, 5, 5, 5, 5, 5}, 5, VERDICT_SLOWER, VERDICT_FASTER},
        {{0}, {0}, 0, VERDICT_SAME, VERDICT_SAME},
        {{0}, {0, 3, 2, 0, 2, 4, 2}, 2, VERDICT_SLOWER, VERDICT_FASTER},
        {{0, 1, 0, 2, 0, 1, 0}, {1, 0, 0, 0, 2, 0, 1}, 0, VERDICT_UNDECIDED, VERDICT_UNDECIDED},
        {{1, 1, 1, 1, 1, 1, 1}, {9, 9, 9, 0, 9, 9, 9}, 8, VERDICT_SLOWER, VERDICT_FASTER},
        {{-9, -8, -7, -9, -8, -7, -8},
         {-4, -3, -5, -4, -3, -5, -4},
         4,
         VERDICT_SLOWER,
         VERDICT_FASTER},
        {{-1, -2, -1, -2, -1, -2, -1}, {1, 2, 1, 2, 1, 2, 1}, 3, VERDICT_SLOWER, VERDICT_FASTER},
        {{-500, -501, -502, -500, -501, -502, -501},
         {-502, -503, -504, -502, -503, -504, -503},
         -2,
         VERDICT_SAME,
         VERDICT_SAME},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct measurements a = MEASURED(cases[i].a, 7);
        struct measurements b = MEASURED(cases[i].b, 7);
        struct comparison found = compare_samples(a, b, COMPARE_ALPHA);
        assert_true(isnan(found.ratio.value));
        assert_close(found.difference.value, cases[i].difference);
        assert_int_equal(verdict_of(a, b), cases[i].verdict);
        assert_int_equal(verdict_of(b, a), cases[i].back);
    }
}

static void more_is_faster_where_higher_is_better(void **state)
{
    (void)state;
    struct verdict_terms terms = {COMPARE_ALPHA, COMPARE_THRESHOLD, true};
    assert_int_equal(compare_verdict((struct estimate){1.1, 1.05, 1.2}, 0, terms), VERDICT_FASTER);
    assert_int_equal(compare_verdict((struct estimate){0.9, 0.8, 0.95}, 0, terms), VERDICT_SLOWER);
}

static struct comparison compare_drawn(struct noise *noise, size_t n, double factor)
{
    double runs[MOST_VALUES];
    draw_runs(noise, runs, 2 * n);
    scale_runs(runs + n, n, factor);
    return compare_samples(MEASURED(runs, n), MEASURED(runs + n, n), COMPARE_ALPHA);
}

static void false_alarms_are_rare_and_changes_found(void **state)
{
    (void)state;
    static const double powers[][COUNT_OF(sizes)] = {
        {1, 1, 1}, {0.96, 0.995, 1}, {0.6, 0.91, 0.97}, {0.14, 0.32, 0.6}};
    int trials = trial_count(400, 10000);
    for (size_t i = 0; i < COUNT_OF(cvs); i++)
        for (size_t j = 0; j < COUNT_OF(sizes); j++) {
            struct noise noise = noise_of(NORMAL, cvs[i], 8);
            double alarms = 0;
            double found = 0;
            for (int trial = 0; trial < trials; trial++) {
                struct comparison equal = compare_drawn(&noise, sizes[j], 1);
                struct comparison slower = compare_drawn(&noise, sizes[j], 1.03);
                alarms += compare_verdict(equal.ratio, equal.p, usual) >= VERDICT_FASTER;
                found += compare_verdict(slower.ratio, slower.p, usual) == VERDICT_SLOWER;
            }
            printf("CV %g%%, %zu runs: false alarms %.1f%%, finds +3%% in %.1f%%\n", 100 * cvs[i],
                   sizes[j], 100 * alarms / trials, 100 * found / trials);
            assert_true(alarms / trials <= 0.06 + chance_margin(0.06, trials));
            assert_true(fabs(found / trials - powers[i][j]) <=
                        0.03 + chance_margin(powers[i][j], trials));
        }
}

static void holm_keeps_twenty_comparisons_honest(void **state)
{
    (void)state;
    enum { COMPARISONS = 20 };
    int trials = trial_count(100, 4000);
    for (size_t j = 0; j < COUNT_OF(sizes); j++) {
        struct noise noise = noise_of(NORMAL, 0.05, 9);
        double alarms = 0;
        for (int trial = 0; trial < trials; trial++) {
            struct comparison all[COMPARISONS];
            double p[COMPARISONS];
            for (size_t i = 0; i < COMPARISONS; i++)
                p[i] = (all[i] = compare_drawn(&noise, sizes[j], 1)).p;
            compare_holm(p, COMPARISONS);
            bool any = false;
            for (size_t i = 0; i < COMPARISONS; i++)
                any = any || compare_verdict(all[i].ratio, p[i], usual) >= VERDICT_FASTER;
            alarms += any;
        }
        printf("20 comparisons of %zu runs: a false alarm in %.1f%%\n", sizes[j],
               100 * alarms / trials);
        assert_true(alarms / trials <= 0.06 + chance_margin(0.06, trials));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_vectors),
        cmocka_unit_test(holm_matches_its_vector),
        cmocka_unit_test(the_exact_law_obeys_its_recurrence),
        cmocka_unit_test(selection_agrees_with_sorting_all_ratios),
        cmocka_unit_test(no_runs_have_no_verdict),
        cmocka_unit_test(values_without_a_ratio_have_a_difference),
        cmocka_unit_test(more_is_faster_where_higher_is_better),
        cmocka_unit_test(false_alarms_are_rare_and_changes_found),
        cmocka_unit_test(holm_keeps_twenty_comparisons_honest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
