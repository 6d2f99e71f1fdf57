/* The race: what it costs and how well it picks, beside running everything to the end. */
#include "noise.h"
#include "vectors.h"

#include "stats/stopping.h"
#include "stats/summary.h"

#include <stdio.h>

enum { RACERS = 20 };

struct scenario {
    const char *name;
    double spread, lead; /* true times are uniform over `spread`; the first is `lead` ahead */
    enum shape shape;
    double cv;
    double expected_runs; /* 0 for no bar */
};

static size_t race(double (*times)[RACE_LAST_ROUND], bool higher_is_better, double *runs)
{
    struct racer racers[RACERS] = {0};
    struct race_state state = {0};
    while (!state.over) {
        for (size_t i = 0; i < RACERS; i++) {
            racers[i].runs = MEASURED(times[i], racers[i].runs.n + !racers[i].out);
            *runs += !racers[i].out;
        }
        state = race_step(racers, RACERS, higher_is_better);
    }
    return state.leader;
}

struct score {
    double runs, good, good_in_full;
};

static struct score simulate(const struct scenario *scenario, bool as_rates, int trials)
{
    struct noise noise = noise_of(scenario->shape, scenario->cv, 11);
    struct score sum = {0};
    for (int trial = 0; trial < trials; trial++) {
        double times[RACERS][RACE_LAST_ROUND];
        double medians[RACERS];
        double truths[RACERS];
        double least = INFINITY;
        size_t best = 0;
        for (size_t i = 0; i < RACERS; i++) {
            truths[i] = 1 + scenario->spread * erand48(noise.state) + (i ? scenario->lead : 0);
            least = fmin(least, truths[i]);
            draw_runs(&noise, times[i], RACE_LAST_ROUND);
            scale_runs(times[i], RACE_LAST_ROUND, truths[i]);
            medians[i] = order_median(times[i], RACE_LAST_ROUND);
            best = medians[i] < medians[best] ? i : best;
            for (size_t j = 0; as_rates && j < RACE_LAST_ROUND; j++)
                times[i][j] = 1 / times[i][j];
        }
        sum.good += truths[race(times, as_rates, &sum.runs)] <= 1.01 * least;
        sum.good_in_full += truths[best] <= 1.01 * least;
    }
    return (struct score){sum.runs / trials, sum.good / trials, sum.good_in_full / trials};
}

static const struct scenario scenarios[] = {
    {"spread over 30%, CV 2%", 0.3, 0, NORMAL, 0.02, 121},
    {"spread over 5%, CV 2%", 0.05, 0, NORMAL, 0.02, 273},
    {"spread over 5%, CV 5%", 0.05, 0, NORMAL, 0.05, 442},
    {"one ahead by 2%, CV 2%", 0, 0.02, NORMAL, 0.02, 306},
    {"spread over 30%, lognormal", 0.3, 0, SKEWED, 0.02, 0},
    {"spread over 30%, heavy tails", 0.3, 0, HEAVY_TAIL, 0.02, 0},
};

static void meets_the_bar(void **state)
{
    (void)state;
    int trials = trial_count(100, 2000);
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        struct score record = simulate(&scenarios[i], false, trials);
        printf("%s: %.0f runs, within 1%% in %.1f%% (%.1f%% with all 620)\n", scenarios[i].name,
               record.runs, 100 * record.good, 100 * record.good_in_full);
        if (scenarios[i].expected_runs > 0)
            check_close("the number of runs", record.runs, scenarios[i].expected_runs, 0.15);
        assert_true(record.good >= record.good_in_full - 0.03 - chance_margin(0.03, trials));
    }
}

static void a_wide_field_is_cheap_in_both_directions(void **state)
{
    (void)state;
    for (int as_rates = 0; as_rates < 2; as_rates++) {
        struct score record = simulate(&scenarios[0], as_rates, trial_count(400, 2000));
        printf("%s: %.0f runs, within 1%% in %.1f%%\n", as_rates ? "rates" : "times", record.runs,
               100 * record.good);
        assert_true(record.runs <= 140 && record.good >= 0.95);
    }
}

static void edge_cases_have_an_answer(void **state)
{
    (void)state;
    const double low[] = {-5, -5.1, -4.9};
    const double high[] = {0, 0.1, -0.1};
    struct racer racers[] = {{MEASURED(high, 3), false}, {MEASURED(low, 0), false}};
    struct race_state found = race_step(racers, 2, false);
    assert_true(!found.over && found.leader == 2);
    racers[1].runs.n = 2;
    found = race_step(racers, 2, false);
    assert_true(!found.over && found.leader == 1 && found.survivors == 2);
    racers[1].runs.n = 3;
    found = race_step(racers, 2, false);
    assert_true(found.over && found.leader == 1 && racers[0].out);
    racers[1].out = true;
    found = race_step(racers, 2, false);
    assert_true(found.over && found.leader == 2 && found.survivors == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meets_the_bar),
        cmocka_unit_test(a_wide_field_is_cheap_in_both_directions),
        cmocka_unit_test(edge_cases_have_an_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
