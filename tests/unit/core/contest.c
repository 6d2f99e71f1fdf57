/* Hundreds of duels at once, stage by stage as a job runs them. */
#include "stats/sources.h"
#include "unit.h"

#include "core/decisions/contest.h"
#include "stats/sequential.h"

enum { PAIRS = 500, ENTRANTS = 2 * PAIRS };

static double values[ENTRANTS][SEQUENTIAL_LAST_LOOK];
static struct entrant entrants[ENTRANTS];

/* The first challenger is `factor` times its base. */
static void run_contest(struct source *source, double factor, size_t most_runs)
{
    struct contest contest = {GOAL_COMPARE, COMPARE_THRESHOLD, PAIRS, false, true};
    for (size_t i = 0; i < ENTRANTS; i++)
        entrants[i] = (struct entrant){.runs.values = values[i],
                                       .base = PAIRS + i % PAIRS,
                                       .rule = contest_first_rule(GOAL_COMPARE)};
    size_t stage = 0;
    do {
        for (size_t i = 0; i < ENTRANTS; i++) {
            size_t n = entrants[i].runs.n;
            entrants[i].runs.n = (size_t)entrants[i].rule.runs;
            entrants[i].raised = false;
            draw_from(source, values[i] + n, entrants[i].runs.n - n, i ? 1 : factor);
        }
        stage = sequential_next_look(stage);
    } while (contest_advance(contest, entrants, ENTRANTS) && stage < most_runs);
}

/* As the reply to a comparison has it. */
static enum verdict verdict_of(size_t i)
{
    struct sequential_terms terms = {PAIRS, COMPARE_THRESHOLD, false, 0};
    return sequential_step(entrants[PAIRS + i].runs, entrants[i].runs, terms).verdict;
}

static void one_doubling_among_500_duels_ends_at_the_first_look(void **state)
{
    (void)state;
    static struct source sources[MOST_SOURCES];
    size_t kinds = load_sources(sources, 60);
    int trials = trial_count(20, 1000);
    double found = 0;
    for (int trial = 0; trial < trials; trial++) {
        run_contest(&sources[(size_t)trial % kinds], 2, SEQUENTIAL_FIRST_LOOK);
        found += verdict_of(0) == VERDICT_SLOWER && !entrants[0].raised;
    }
    printf("one doubling among 500 duels is settled at 7 runs in %.1f%%\n", 100 * found / trials);
    assert_true(found / trials >= 0.98 - chance_margin(0.98, trials));
}

static void unchanged_duels_raise_few_alarms(void **state)
{
    (void)state;
    static struct source sources[MOST_SOURCES];
    size_t kinds = load_sources(sources, 61);
    int trials = trial_count(1, 200);
    double total = 0;
    for (size_t i = 0; i < kinds; i++) {
        double alarms = 0;
        for (int trial = 0; trial < trials; trial++) {
            run_contest(&sources[i], 1, SEQUENTIAL_LAST_LOOK);
            bool any = false;
            for (size_t j = 0; j < PAIRS; j++)
                any = any || verdict_of(j) >= VERDICT_FASTER;
            alarms += any;
        }
        printf("%s: 500 unchanged duels raise an alarm in %.1f%%\n", sources[i].name,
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
        cmocka_unit_test(one_doubling_among_500_duels_ends_at_the_first_look),
        cmocka_unit_test(unchanged_duels_raise_few_alarms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
