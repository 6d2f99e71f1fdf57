/* Hundreds of comparisons at once, stage by stage as a job runs them. */
#include "stats/sources.h"
#include "unit.h"

#include "core/goals/goal.h"
#include "stats/stopping.h"

enum { PAIRS = 500, CANDIDATES = 2 * PAIRS };

static double values[CANDIDATES][SEQUENTIAL_LAST_LOOK];
static struct candidate candidates[CANDIDATES];

/* The first challenger is `factor` times its base. */
static void run_goal(struct source *source, double factor, size_t most_runs)
{
    const struct goal *goal = goals[GOAL_COMPARE];
    struct goal_terms terms = {GOAL_COMPARE, COMPARE_THRESHOLD, PAIRS, .in_job = true};
    for (size_t i = 0; i < CANDIDATES; i++)
        candidates[i] = (struct candidate){.position = (int)i,
                                           .runs.values = values[i],
                                           .reference = PAIRS + i % PAIRS,
                                           .rule = goal_first_rule(goal, (struct rule){0}, true)};
    size_t look = 0;
    for (bool goes_on = true; goes_on && look < most_runs; look = sequential_next_look(look)) {
        for (size_t i = 0; i < CANDIDATES; i++) {
            size_t n = candidates[i].runs.n;
            candidates[i].runs.n = (size_t)candidates[i].rule.runs;
            draw_from(source, values[i] + n, candidates[i].runs.n - n, i ? 1 : factor);
        }
        AUTO_ARENA struct arena arena = {0};
        struct next_stage stage = goal->next(&terms, candidates, CANDIDATES, &arena);
        FOR_EACH (next, stage.rules)
            candidates[next->configuration].rule = next->rule;
        goes_on = stage.rules.count;
    }
}

/* As the reply to a comparison has it. */
static enum verdict verdict_of(size_t i)
{
    struct sequential_terms terms = {PAIRS, COMPARE_THRESHOLD, false, 0};
    return sequential_step(candidates[PAIRS + i].runs, candidates[i].runs, terms).verdict;
}

static void one_doubling_among_500_comparisons_ends_at_the_first_look(void **state)
{
    (void)state;
    static struct source sources[MOST_SOURCES];
    size_t kinds = load_sources(sources, 60);
    int trials = trial_count(20, 1000);
    double found = 0;
    for (int trial = 0; trial < trials; trial++) {
        run_goal(&sources[(size_t)trial % kinds], 2, SEQUENTIAL_FIRST_LOOK);
        found +=
            verdict_of(0) == VERDICT_SLOWER && candidates[0].rule.runs == SEQUENTIAL_FIRST_LOOK;
    }
    printf("one doubling among 500 comparisons is settled at 7 runs in %.1f%%\n",
           100 * found / trials);
    assert_true(found / trials >= 0.98 - chance_margin(0.98, trials));
}

static void unchanged_comparisons_raise_few_alarms(void **state)
{
    (void)state;
    static struct source sources[MOST_SOURCES];
    size_t kinds = load_sources(sources, 61);
    int trials = trial_count(1, 200);
    double total = 0;
    for (size_t i = 0; i < kinds; i++) {
        double alarms = 0;
        for (int trial = 0; trial < trials; trial++) {
            run_goal(&sources[i], 1, SEQUENTIAL_LAST_LOOK);
            bool any = false;
            for (size_t j = 0; j < PAIRS; j++)
                any = any || verdict_of(j) >= VERDICT_FASTER;
            alarms += any;
        }
        printf("%s: 500 unchanged comparisons raise an alarm in %.1f%%\n", sources[i].name,
               100 * alarms / trials);
        assert_true(trials == 1 || alarms / trials <= 0.06);
        total += alarms;
    }
    int all = trials * (int)kinds;
    assert_true(total / all <= 0.06 + chance_margin(0.06, all));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_doubling_among_500_comparisons_ends_at_the_first_look),
        cmocka_unit_test(unchanged_comparisons_raise_few_alarms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
