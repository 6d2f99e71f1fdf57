/* Contests, quotas and allotments. */
#include "unit.h"

#include "campaign/text.h"
#include "core/decisions/allotment.h"
#include "core/decisions/contest.h"

#include <math.h>

enum { ENTRANTS = 4, MOST = 100 };

struct candidates {
    double values[ENTRANTS][MOST];
    struct entrant entrants[ENTRANTS];
    int stages;
};

/* Each gives its level with a ripple of 1%. One whose level is NAN fails. */
static void play(struct candidates *field, struct contest contest, const double levels[ENTRANTS])
{
    for (size_t i = 0; i < ENTRANTS; i++) {
        for (size_t run = 0; run < MOST; run++)
            field->values[i][run] = levels[i] * (1 + 0.01 * sin((double)(run * 7 + i)));
        field->entrants[i] = (struct entrant){.runs = {field->values[i], 0, NULL},
                                              .failed = isnan(levels[i]),
                                              .afresh = {.runs = 5},
                                              .rule = contest_first_rule(contest.goal)};
    }
    field->stages = 0;
    do {
        field->stages++;
        for (struct entrant *entrant = field->entrants; entrant < field->entrants + ENTRANTS;
             entrant++) {
            entrant->runs.n =
                entrant->failed ? 0 : (size_t)(entrant->rule.raced + entrant->rule.runs);
            entrant->raised = false;
        }
    } while (contest_advance(contest, field->entrants, ENTRANTS));
}

static void a_race_drops_losers_and_measures_its_winner_afresh(void **state)
{
    (void)state;
    struct candidates field;
    for (int higher = 0; higher < 2; higher++) {
        play(&field, (struct contest){GOAL_BEST, .higher_is_better = higher, .every_round = true},
             (double[]){1.5, 1, NAN, 2});
        const struct entrant *winner = &field.entrants[higher ? 3 : 1];
        assert_int_equal(winner->rule.raced, 3);
        assert_int_equal(winner->runs.n, 8);
        assert_int_equal(field.entrants[0].runs.n, 3);
    }
}

static void a_race_across_jobs_has_few_stages(void **state)
{
    (void)state;
    struct candidates field;
    play(&field, (struct contest){.goal = GOAL_BEST}, (double[]){1, 1, 1, 2});
    assert_in_range(field.stages, 3, 5);
    assert_int_equal(field.entrants[3].runs.n, 3);
    assert_int_equal(!!field.entrants[0].rule.raced + !!field.entrants[1].rule.raced +
                         !!field.entrants[2].rule.raced,
                     1);
}

static void a_base_runs_as_long_as_any_challenger(void **state)
{
    (void)state;
    struct candidates field;
    play(&field, (struct contest){GOAL_COMPARE, .threshold = 0.02, .challengers = 3},
         (double[]){1, 1.5, 1.0195, NAN});
    assert_int_equal(field.entrants[1].runs.n, 7);
    assert_true(field.entrants[2].runs.n > 7);
    assert_int_equal(field.entrants[0].runs.n, field.entrants[2].runs.n);
}

/* The runs in each further job, such as "3 2 2", if the rule goes on to its last run. */
static char *shares_of(struct rule rule, int done, int jobs, bool on_budget)
{
    struct text shares = {0};
    for (struct progress progress = {.done = done}; progress.done < rule.raced + rule.runs;
         jobs++) {
        int quota = progress_quota(&progress, rule, jobs, on_budget);
        text_printf(&shares, "%s%d", shares.length ? " " : "", quota - progress.done);
        progress.done = quota;
    }
    return text_take(&shares);
}

static void a_spread_divides_the_runs_among_its_allocations(void **state)
{
    (void)state;
    static const struct {
        struct rule rule;
        int done, jobs;
        bool on_budget;
        const char *shares;
    } cases[] = {
        {{.runs = 31}, .shares = "31"},
        {{.runs = 5, .spread = 3}, .shares = "5"},
        {{.runs = 6, .spread = 3}, .shares = "2 2 2"},
        {{.runs = 7, .spread = 3}, .shares = "3 2 2"},
        {{.runs = 31, .spread = 3}, .shares = "11 10 10"},
        {{.runs = 31, .spread = 3}, .on_budget = true, .shares = "3 11 11 6"},
        {{.runs = 12, .spread = 3}, .done = 5, .jobs = 1, .shares = "4 3"},
        {{.runs = 18, .spread = 3}, .done = 9, .jobs = 3, .shares = "3 3 3"},
        {{.runs = 9, .spread = 3, .raced = 15}, .done = 15, .jobs = 5, .shares = "2 2 2 3"},
        {{.runs = 7, .precision = 0.02, .spread = 3}, .shares = "3 2 2"},
        {{.runs = 31, .precision = 0.02, .spread = 3}, .shares = "3 3 3 3 4 6 9"},
        {{.runs = 16, .precision = 0.02, .spread = 4}, .shares = "3 3 3 3 4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *shares =
            shares_of(cases[i].rule, cases[i].done, cases[i].jobs, cases[i].on_budget);
        assert_string_equal(shares, cases[i].shares);
    }
}

static void a_spread_gives_each_allocation_two_runs_or_more(void **state)
{
    (void)state;
    for (int spread = 2; spread < 12; spread++) {
        for (int runs = 2 * spread; runs < 70; runs++) {
            for (int adaptive = 0; adaptive < 2; adaptive++) {
                struct rule rule = {.runs = runs, .precision = adaptive * 0.02, .spread = spread};
                struct progress progress = {0};
                int jobs = 0;
                for (; progress.done < runs; jobs++) {
                    int quota = progress_quota(&progress, rule, jobs, false);
                    assert_in_range(quota, progress.done + 2, runs);
                    progress.done = quota;
                }
                assert_true(adaptive ? jobs >= spread : jobs == spread);
            }
        }
    }
}

static struct demand demand_for(struct need need)
{
    struct demand demand = {0};
    demand_add(&demand, need);
    return demand;
}

static void a_job_asks_for_the_time_that_it_needs(void **state)
{
    (void)state;
    struct progress known = {.done = 21, .longest = 48};
    assert_int_equal(allot_time(demand_for((struct need){known, .quota = 31}), 3600), 720);
    assert_int_equal(allot_time(demand_for((struct need){known, .quota = 310}), 3600), 3600);
    assert_int_equal(allot_time(demand_for((struct need){known, 31, .surprised = true}), 3600),
                     3600);
    assert_int_equal(allot_time(demand_for((struct need){known, 31, .profiles = true}), 3600),
                     3600);
    assert_int_equal(allot_time(demand_for((struct need){.quota = 31}), 3600), 3600);
}

static void a_budget_is_shared_but_always_buys_a_round(void **state)
{
    (void)state;
    struct demand demand = demand_for((struct need){{.done = 1, .longest = 8}, .quota = 31});
    assert_int_equal(allot_budget(demand, 10, (struct budget_left){4000, 4, 1}), 1000);
    assert_int_equal(allot_budget(demand, 10, (struct budget_left){200, 4, 1}), 130);
    assert_int_equal(allot_budget(demand, 10, (struct budget_left){129, 4, 1}), 0);
    demand =
        demand_for((struct need){{.done = 1, .longest = 8}, 11, .spread = true, .later_jobs = 1});
    assert_int_equal(allot_budget(demand, 10, (struct budget_left){4000, 4, 1}), 400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_race_drops_losers_and_measures_its_winner_afresh),
        cmocka_unit_test(a_race_across_jobs_has_few_stages),
        cmocka_unit_test(a_base_runs_as_long_as_any_challenger),
        cmocka_unit_test(a_spread_divides_the_runs_among_its_allocations),
        cmocka_unit_test(a_spread_gives_each_allocation_two_runs_or_more),
        cmocka_unit_test(a_job_asks_for_the_time_that_it_needs),
        cmocka_unit_test(a_budget_is_shared_but_always_buys_a_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
