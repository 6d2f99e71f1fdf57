/* Quotas and allotments. */
#include "unit.h"

#include "campaign/text.h"
#include "core/decisions/allotment.h"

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
        cmocka_unit_test(a_spread_divides_the_runs_among_its_allocations),
        cmocka_unit_test(a_spread_gives_each_allocation_two_runs_or_more),
        cmocka_unit_test(a_job_asks_for_the_time_that_it_needs),
        cmocka_unit_test(a_budget_is_shared_but_always_buys_a_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
