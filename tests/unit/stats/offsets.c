/* Sides in different allocations: false alarms and power, with and without earlier campaigns. */
#include "sources.h"
#include "vectors.h"

#include "stats/compare.h"
#include "stats/offsets.h"
#include "stats/reproduction.h"

enum { MOST_RUNS = 9, EARLIER = 10, PAIRS = 500 };

static const struct verdict_terms usual = {COMPARE_ALPHA, COMPARE_THRESHOLD, false};
static const double offsets[] = {0.005, 0.01, 0.02, 0.04};
static const double changes[] = {1, 1.04, 1.1};

struct design {
    size_t base, new; /* allocations */
    size_t earlier;   /* campaigns, the last of which is the base; 0 for the base alone */
    double step;      /* a real change among those, as a factor; 0 for none */
};

struct drawn {
    double values[MOST_RUNS];
    int jobs[MOST_RUNS];
};

/* 7 runs in one allocation, or else 3 in each. */
static struct measurements draw_campaign(struct drawn *drawn, struct source *source,
                                         size_t allocations, double offset, double factor)
{
    size_t each = allocations > 1 ? 3 : 7;
    for (size_t i = 0; i < allocations; i++) {
        draw_from(source, drawn->values + i * each, each,
                  factor * exp(offset * draw_normal(&source->noise)));
        for (size_t j = 0; j < each; j++)
            drawn->jobs[i * each + j] = (int)i;
    }
    return (struct measurements){drawn->values, allocations * each, drawn->jobs};
}

static struct comparison compare_drawn(struct source *source, struct design design, double offset,
                                       double change)
{
    struct drawn drawn[2];
    struct measurements base = {0};
    struct level last = {0};
    double steps[EARLIER];
    size_t count = 0;
    for (size_t i = 0; i == 0 || i < design.earlier; i++) {
        double factor = design.step > 0 && i < design.earlier / 2 ? design.step : 1;
        base = draw_campaign(&drawn[0], source, design.base, offset, factor);
        struct level level = level_of(base, 0);
        if (i)
            steps[count++] = offset_step(&last, &level);
        last = level;
    }
    struct measurements new = draw_campaign(&drawn[1], source, design.new, offset, change);
    struct level level = level_of(new, 0);
    struct comparison found = compare_samples(base, new, COMPARE_ALPHA);
    offsets_allow(&found, &last, &level, offset_of_steps(steps, count), COMPARE_ALPHA);
    return found;
}

static bool is_changed(const struct comparison *found)
{
    return compare_verdict(found->ratio, found->adjusted_p, usual) >= VERDICT_FASTER;
}

/* Prints a row, and holds it to the bars. `powers` may be NULL. */
static void simulate(const char *name, struct design design, double covered_offset,
                     const double (*powers)[2])
{
    int trials = trial_count(200, 10000);
    struct source source = {.noise = noise_of(NORMAL, 0.01, 40)};
    double shares[COUNT_OF(offsets)][COUNT_OF(changes)] = {{0}};
    printf("%s, %% called changed at 0 / 4%% / 10%%:", name);
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        double covered = 0;
        for (size_t j = 0; j < COUNT_OF(changes); j++)
            for (int trial = 0; trial < trials; trial++) {
                struct comparison found = compare_drawn(&source, design, offsets[i], changes[j]);
                family_adjust(&found, 1, usual);
                shares[i][j] += is_changed(&found) / (double)trials;
                covered += holds(found.ratio, changes[j]) / (3.0 * trials);
            }
        printf("  offset %g%%: %.1f / %.0f / %.0f (covers %.0f)", 100 * offsets[i],
               100 * shares[i][0], 100 * shares[i][1], 100 * shares[i][2], 100 * covered);
        assert_true(offsets[i] > covered_offset || covered >= 0.93 - chance_margin(0.93, trials));
    }
    printf("\n");
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        assert_true(offsets[i] > covered_offset ||
                    shares[i][0] <= 0.06 + chance_margin(0.06, trials));
        for (size_t j = 0; powers && j < 2; j++)
            assert_true(fabs(shares[i][j + 1] - powers[i][j]) <=
                        0.1 + chance_margin(powers[i][j], trials));
    }
}

static void one_allocation_a_side_meets_the_bar(void **state)
{
    (void)state;
    static const double assumed[][2] = {{0.03, 1}, {0.13, 0.99}, {0.27, 0.9}, {0.42, 0.75}};
    static const double learnt[][2] = {{0.95, 1}, {0.63, 1}, {0.23, 0.84}, {0.09, 0.34}};
    simulate("no history", (struct design){1, 1, 0, 0}, 0.02, assumed);
    simulate("4 earlier campaigns", (struct design){1, 1, 4, 0}, 0.02, NULL);
    simulate("10 earlier campaigns", (struct design){1, 1, EARLIER, 0}, 0.04, learnt);
    simulate("10 with a real step of 30%", (struct design){1, 1, EARLIER, 1.3}, 0.04, learnt);
}

static void sides_with_several_allocations_raise_few_alarms(void **state)
{
    (void)state;
    simulate("1 against 2 allocations", (struct design){1, 2, 0, 0}, 0.02, NULL);
    simulate("1 against 3", (struct design){1, 3, 0, 0}, 0.02, NULL);
    simulate("2 against 2", (struct design){2, 2, 0, 0}, 0.02, NULL);
    simulate("3 against 3", (struct design){3, 3, 0, 0}, 0.04, NULL);
    simulate("1 against 3, 10 earlier", (struct design){1, 3, EARLIER, 0}, 0.04, NULL);
    simulate("3 against 3, 10 earlier", (struct design){3, 3, EARLIER, 0}, 0.04, NULL);
}

static void one_doubling_in_500_is_found_across_allocations(void **state)
{
    (void)state;
    static const struct design designs[] = {
        {1, 1, 0, 0}, {1, 3, 0, 0}, {3, 3, 0, 0}, {1, 1, EARLIER, 0}};
    static struct source sources[MOST_SOURCES];
    static struct comparison all[PAIRS];
    size_t kinds = load_sources(sources, 41);
    int trials = trial_count(10, 1000);
    for (const struct design *design = designs; design < designs + COUNT_OF(designs); design++) {
        double alarms = 0;
        double found = 0;
        for (int trial = 0; trial < trials; trial++) {
            struct source *source = &sources[(size_t)trial % kinds];
            for (size_t i = 0; i < PAIRS; i++)
                all[i] = compare_drawn(source, *design, 0.02, 1);
            family_adjust(all, PAIRS, usual);
            bool any = false;
            for (size_t i = 0; i < PAIRS; i++)
                any = any || is_changed(&all[i]);
            alarms += any;
            all[0] = compare_drawn(source, *design, 0.02, 2);
            family_adjust(all, PAIRS, usual);
            found += is_changed(&all[0]);
        }
        printf("500 pairs, %zu against %zu allocations, %zu earlier: false alarms %.1f%%, finds "
               "one doubling in %.1f%%\n",
               design->base, design->new, design->earlier, 100 * alarms / trials,
               100 * found / trials);
        assert_true(alarms / trials <= 0.06 + chance_margin(0.06, trials));
        assert_true(found / trials >= 0.98 - chance_margin(0.98, trials));
    }
}

static void a_restless_history_hides_no_large_change(void **state)
{
    (void)state;
    const double steps[] = {0.1, -0.12, 0.13, 0.1, -0.11, 0.12, 0.5, NAN};
    const double before[] = {100, 101, 102, 103, 104, 105, 106};
    const double after[] = {125, 126, 127, 128, 129, 130, 131};
    struct level a = level_of(MEASURED(before, 7), 0);
    struct level b = level_of(MEASURED(after, 7), 0);
    struct comparison found =
        compare_samples(MEASURED(before, 7), MEASURED(after, 7), COMPARE_ALPHA);
    struct offset history = offset_of_steps(steps, COUNT_OF(steps));
    assert_int_equal(offsets_allow(&found, &a, &b, history, COMPARE_ALPHA).source, OFFSET_MEASURED);
    family_adjust(&found, 1, usual);
    assert_true(is_changed(&found));
}

static void an_exact_metric_has_no_offset(void **state)
{
    (void)state;
    static const struct {
        double after, tick;
        enum offset_source source;
    } cases[] = {{100, 1, OFFSET_NONE}, {103, 0, OFFSET_NONE}, {103, 1, OFFSET_ASSUMED}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const double before[] = {100, 100, 100, 100};
        const double after[] = {cases[i].after, cases[i].after, cases[i].after, cases[i].after};
        struct level a = level_of(MEASURED(before, 4), cases[i].tick);
        struct level b = level_of(MEASURED(after, 4), cases[i].tick);
        struct comparison found =
            compare_samples(MEASURED(before, 4), MEASURED(after, 4), COMPARE_ALPHA);
        assert_int_equal(offsets_allow(&found, &a, &b, (struct offset){0}, COMPARE_ALPHA).source,
                         cases[i].source);
    }
}

static double share_not_reproduced(double offset, double change, size_t reruns)
{
    static struct source sources[MOST_SOURCES];
    size_t kinds = load_sources(sources, 42);
    int trials = trial_count(400, 20000);
    double differing = 0;
    for (int trial = 0; trial < trials; trial++) {
        struct drawn drawn[2];
        struct source *source = &sources[(size_t)trial % kinds];
        struct rerun rerun = {.stored = draw_campaign(&drawn[0], source, 1, offset, 1)};
        rerun.again = draw_campaign(&drawn[1], source, 1, offset, change);
        differing += rerun_differs(&rerun, reruns, COMPARE_THRESHOLD);
    }
    printf("one of %zu baselines, offset %g%%, times %g: not reproduced in %.2f%%\n", reruns,
           100 * offset, change, 100 * differing / trials);
    return differing / trials;
}

static void only_another_program_is_not_reproduced(void **state)
{
    (void)state;
    assert_true(share_not_reproduced(0.02, 1, 1) <= 0.005);
    assert_true(share_not_reproduced(0.04, 1, 1) <= 0.06);
    assert_true(share_not_reproduced(0.02, 1.25, 1) >= 0.6);
    assert_true(share_not_reproduced(0.02, 2, 1) >= 0.99);
    assert_true(share_not_reproduced(0.02, 0.5, PAIRS) >= 0.98);
}

static void waiting_for_a_cpu_is_no_other_program(void **state)
{
    (void)state;
    static const struct {
        enum metric_kind kind;
        double stored, again;
        struct clocks before, after;
        bool differs;
    } cases[] = {
        {METRIC_CLOCK, 1, 2, {1, 1}, {2, 1}, false},
        {METRIC_CLOCK, 2, 1, {2, 1}, {1, 1}, false},
        {METRIC_CLOCK, 1, 2, {1, 1}, {2, 2}, true},       /* it computes more */
        {METRIC_CLOCK, 1, 2, {1, 0.02}, {2, 0.02}, true}, /* it sleeps more */
        {METRIC_CLOCK, 0.001, 0.004, {0.001, 0.001}, {0.004, 0.001}, false},
        {METRIC_TIMER, 0.9, 1.8, {1, 1}, {2, 1}, false},
        {METRIC_TIMER, 10, 20, {1, 1}, {20, 1}, true}, /* those were no seconds */
        {METRIC_RATE, 100, 50, {1, 1}, {2, 1}, false},
        {METRIC_RATE, 100, 50, {1, 1}, {1, 1}, true},
        {METRIC_OTHER, 1, 2, {1, 1}, {2, 1}, true},
    };
    struct source source = {.noise = noise_of(NORMAL, 0.01, 43)};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct drawn drawn[2];
        struct rerun rerun = {.stored = draw_campaign(&drawn[0], &source, 1, 0, cases[i].stored),
                              .stored_clocks = cases[i].before,
                              .again_clocks = cases[i].after,
                              .kind = cases[i].kind};
        rerun.again = draw_campaign(&drawn[1], &source, 1, 0, cases[i].again);
        assert_int_equal(rerun_differs(&rerun, 1, COMPARE_THRESHOLD), cases[i].differs);
    }
}

static void only_a_run_that_loses_its_cpu_has_waited(void **state)
{
    (void)state;
    static const struct {
        struct run_usage usage;
        double waiting;
    } cases[] = {
        {{.wall = 20, .cpu = 10, .cores = 1, .preemptions = 1000}, 0.5},
        {{.wall = 10, .cpu = 30, .cores = 4, .preemptions = 3000}, 0.25},
        {{.wall = 10, .cpu = 40, .cores = 4, .preemptions = 9000}, 0},
        {{.wall = 10, .cpu = 20, .cores = 4, .preemptions = 50}, 0},   /* a serial part */
        {{.wall = 10, .cpu = 0.002, .cores = 1, .preemptions = 2}, 0}, /* asleep */
        {{.wall = 10, .cpu = NAN, .cores = 1, .preemptions = -1}, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_true(offset_waiting(cases[i].usage) == cases[i].waiting);
}

static void a_ratio_of_sides_that_ran_apart_covers(void **state)
{
    (void)state;
    enum { TRIALS = 1000 };
    struct source source = {.noise = noise_of(NORMAL, 0.01, 43)};
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct drawn drawn[2];
        struct measurements a = draw_campaign(&drawn[0], &source, 1, ASSUMED_OFFSET, 1);
        struct measurements b = draw_campaign(&drawn[1], &source, 1, ASSUMED_OFFSET, 2);
        struct level before = level_of(a, 0);
        struct level after = level_of(b, 0);
        struct estimate plain = estimate_ratio(summarize(b.values, b.n, INTERVAL_FIXED).median,
                                               summarize(a.values, a.n, INTERVAL_FIXED).median);
        struct estimate ratio = offsets_widen(plain, &before, &after, (struct offset){0});
        assert_true(ratio.value == plain.value);
        covered += ratio.low <= 2 && ratio.high >= 2;
    }
    assert_in_range(covered, 0.94 * TRIALS, TRIALS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_allocation_a_side_meets_the_bar),
        cmocka_unit_test(sides_with_several_allocations_raise_few_alarms),
        cmocka_unit_test(one_doubling_in_500_is_found_across_allocations),
        cmocka_unit_test(a_restless_history_hides_no_large_change),
        cmocka_unit_test(an_exact_metric_has_no_offset),
        cmocka_unit_test(only_another_program_is_not_reproduced),
        cmocka_unit_test(only_a_run_that_loses_its_cpu_has_waited),
        cmocka_unit_test(a_ratio_of_sides_that_ran_apart_covers),
        cmocka_unit_test(waiting_for_a_cpu_is_no_other_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
