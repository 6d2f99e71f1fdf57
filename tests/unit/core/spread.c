/* Speed-ups across allocations, with the runs that the daemon would make and the interval that it
 * would report: how often do they hold, and at what cost? */
#include "stats/noise.h"
#include "stats/vectors.h"

#include "core/decisions/progress.h"
#include "core/results/figures.h"

#include <stdio.h>

enum { SPEEDUP = 4, MOST_JOBS = 16 };

static const struct rule by_default = {DEFAULT_MAX_RUNS, DEFAULT_PRECISION, DEFAULT_SPREAD, 0};
/* The standard deviation between allocations, on each side. */
static const double offsets[][2] = {
    {0, 0}, {0.01, 0.01}, {0.02, 0.02}, {0.04, 0.04}, {0.005, 0.04}};

struct scenario {
    struct rule rule;
    enum shape shape;
    double cv;
    const double *offsets;
    bool shared; /* both sides have the same jobs, and so the first offset */
    int cut_at;  /* the runs after which the campaign ends early, or 0 */
};

struct measured {
    double values[DEFAULT_MAX_RUNS];
    int jobs[DEFAULT_MAX_RUNS];
    struct side side;
};

struct score {
    double intervals, coverage, width, runs, jobs;
};

/* Job after job, each to its quota, until the configuration is done. */
static void measure(struct measured *measured, const struct scenario *scenario, struct noise *noise,
                    const double *levels, int first_job)
{
    struct rule rule = scenario->rule;
    struct progress progress = {0};
    struct measurements runs = {measured->values, 0, measured->jobs};
    int last = scenario->cut_at ? scenario->cut_at : rule.runs;
    for (int job = 0; progress.done < last; job++) {
        int quota = progress_quota(&progress, rule, job, false);
        for (; progress.done < quota && progress.done < last; runs.n++) {
            measured->values[runs.n] = levels[job] * (1 + noise->cv * draw_deviation(noise));
            measured->jobs[runs.n] = first_job + job;
            progress_add_run(&progress, RUN_TIMED, RUN_OK, 1);
        }
        if (progress_judge(&progress, rule, runs.values, 0) != PROGRESS_OPEN ||
            (rule.precision > 0 &&
             allocations_suffice(runs, (size_t)rule.spread, 0, rule.precision)))
            break;
    }
    measured->side = side_of(runs, figures_sampling(GOAL_NONE, rule));
}

static void try_once(const struct scenario *scenario, struct noise *noise, struct score *sum)
{
    double levels[2][MOST_JOBS];
    for (int job = 0; job < MOST_JOBS; job++) {
        levels[0][job] = exp(scenario->offsets[0] * draw_normal(noise));
        levels[1][job] =
            SPEEDUP *
            (scenario->shared ? levels[0][job] : exp(scenario->offsets[1] * draw_normal(noise)));
    }
    struct measured sides[2];
    measure(&sides[0], scenario, noise, levels[0], 1);
    measure(&sides[1], scenario, noise, levels[1], scenario->shared ? 1 : 1 + MOST_JOBS);
    struct estimate speedup = allocations_ratio(&sides[1].side, &sides[0].side);
    assert_true(speedup.value > 0);
    if (!isnan(speedup.low)) {
        sum->intervals++;
        sum->coverage += holds(speedup, SPEEDUP);
        sum->width += log(speedup.high / speedup.low) / 2;
    }
    for (int i = 0; i < 2; i++) {
        sum->runs += (double)sides[i].side.runs.n / 2;
        sum->jobs += (double)sides[i].side.allocations.count / 2;
        allocations_free(&sides[i].side.allocations);
    }
}

/* Asserts the coverage of whatever intervals there are. */
static struct score simulate(const char *name, struct scenario scenario)
{
    int trials = trial_count(1000, 10000);
    struct noise noise = noise_of(scenario.shape, scenario.cv, 41);
    struct score sum = {0};
    for (int trial = 0; trial < trials; trial++)
        try_once(&scenario, &noise, &sum);
    struct score mean = {sum.intervals / trials, sum.coverage / sum.intervals,
                         sum.width / sum.intervals, sum.runs / trials, sum.jobs / trials};
    if (sum.intervals == 0)
        return mean;
    printf("%s, %s, CV %g%%, offsets %g%% and %g%%: covers %.1f%% within %.2f%%, from %.1f runs in "
           "%.1f jobs\n",
           name, shape_names[scenario.shape], 100 * scenario.cv, 100 * scenario.offsets[0],
           100 * scenario.offsets[1], 100 * mean.coverage, 100 * mean.width, mean.runs, mean.jobs);
    assert_true(mean.coverage >= 0.93 - chance_margin(0.93, trials));
    return mean;
}

static void the_default_covers_at_little_cost(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        struct score record =
            simulate("default", (struct scenario){by_default, NORMAL, 0.01, .offsets = offsets[i]});
        assert_close(record.intervals, 1);
        assert_true(record.runs <= 10 && record.jobs <= 4);
        assert_true(offsets[i][0] != 0.01 || record.width <= 0.032);
    }
}

static void other_noise_is_covered_too(void **state)
{
    (void)state;
    static const double cvs[] = {0.002, 0.05};
    for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
        for (size_t i = 0; i < COUNT_OF(cvs); i++)
            for (size_t j = 0; j < COUNT_OF(offsets); j++)
                simulate("default",
                         (struct scenario){by_default, shape, cvs[i], .offsets = offsets[j]});
}

static void runs_go_on_only_where_they_narrow_the_interval(void **state)
{
    (void)state;
    struct scenario noisy = {by_default, NORMAL, 0.05, .offsets = offsets[1]};
    struct score all = simulate("default", noisy);
    noisy.cut_at = 9;
    assert_true(all.runs > 25 && all.width < 0.7 * simulate("cut at 9 runs", noisy).width);

    /* Whole seconds, all the same. */
    const double coarse[] = {10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10};
    const int jobs[] = {1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4};
    assert_false(allocations_suffice((struct measurements){coarse, 9, jobs}, 4, 1, 0.02));
    assert_true(allocations_suffice((struct measurements){coarse, 12, jobs}, 4, 1, 0.02));
}

static void other_rules_cover(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        struct rule rule;
    } cases[] = {{"6 runs", {.runs = 6, .spread = 3}},
                 {"31 runs", {.runs = 31, .spread = 3}},
                 {"max 7", {7, DEFAULT_PRECISION, .spread = 3}},
                 {"spread 2", {DEFAULT_MAX_RUNS, DEFAULT_PRECISION, .spread = 2}},
                 {"spread 4", {DEFAULT_MAX_RUNS, DEFAULT_PRECISION, .spread = 4}},
                 {"spread 6", {DEFAULT_MAX_RUNS, DEFAULT_PRECISION, .spread = 6}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t j = 0; j < COUNT_OF(offsets); j++)
            assert_close(simulate(cases[i].name, (struct scenario){cases[i].rule, NORMAL, 0.01,
                                                                   .offsets = offsets[j]})
                             .intervals,
                         1);
}

static void a_campaign_that_is_cut_short_covers_or_has_no_interval(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int runs;
        bool has_interval;
    } cuts[] = {
        {"11 of 31 runs", 11, false}, {"12 of 31 runs", 12, true}, {"21 of 31 runs", 21, true}};
    for (size_t i = 0; i < COUNT_OF(cuts); i++)
        for (size_t j = 0; j < COUNT_OF(offsets); j++) {
            struct scenario scenario = {
                {.runs = 31, .spread = 3}, NORMAL, 0.01, offsets[j], .cut_at = cuts[i].runs};
            assert_close(simulate(cuts[i].name, scenario).intervals, cuts[i].has_interval);
        }
}

static void a_size_that_shares_its_references_jobs_loses_the_offset(void **state)
{
    (void)state;
    struct score record =
        simulate("shared", (struct scenario){by_default, NORMAL, 0.01, offsets[3], .shared = true});
    assert_true(record.width < 0.03);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_covers_at_little_cost),
        cmocka_unit_test(other_noise_is_covered_too),
        cmocka_unit_test(runs_go_on_only_where_they_narrow_the_interval),
        cmocka_unit_test(other_rules_cover),
        cmocka_unit_test(a_campaign_that_is_cut_short_covers_or_has_no_interval),
        cmocka_unit_test(a_size_that_shares_its_references_jobs_loses_the_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
