/* Goals, from stage to stage. */
#include "unit.h"

#include "core/goals/goal.h"

#include <math.h>

enum { CANDIDATES = 4, MOST = 100 };

struct study {
    double values[CANDIDATES][MOST];
    struct candidate candidates[CANDIDATES];
    int stages;
};

/* Each gives its level with a ripple of 1%. One whose level is NAN fails. */
static void play(struct study *study, struct goal_terms terms, const double levels[CANDIDATES])
{
    const struct goal *goal = goals[terms.kind];
    AUTO_ARENA struct arena arena = {0};
    for (size_t i = 0; i < CANDIDATES; i++) {
        for (size_t run = 0; run < MOST; run++)
            study->values[i][run] = levels[i] * (1 + 0.01 * sin((double)(run * 7 + i)));
        study->candidates[i] =
            (struct candidate){.position = (int)i,
                               .runs = {study->values[i], 0, NULL},
                               .failed = isnan(levels[i]),
                               .afresh = {.runs = 5},
                               .rule = goal_first_rule(goal, (struct rule){0}, true)};
    }
    study->stages = 0;
    struct next_stage stage;
    do {
        study->stages++;
        for (struct candidate *candidate = study->candidates;
             candidate < study->candidates + CANDIDATES; candidate++) {
            candidate->runs.n =
                candidate->failed ? 0 : (size_t)(candidate->rule.raced + candidate->rule.runs);
        }
        stage = goal->next(&terms, study->candidates, CANDIDATES, &arena);
        FOR_EACH (next, stage.rules)
            study->candidates[next->configuration].rule = next->rule;
    } while (stage.rules.count);
}

static void a_race_drops_losers_and_measures_its_winner_afresh(void **state)
{
    (void)state;
    struct study study;
    for (int higher = 0; higher < 2; higher++) {
        play(&study, (struct goal_terms){GOAL_BEST, .higher_is_better = higher, .in_job = true},
             (double[]){1.5, 1, NAN, 2});
        const struct candidate *winner = &study.candidates[higher ? 3 : 1];
        assert_int_equal(winner->rule.raced, 3);
        assert_int_equal(winner->runs.n, 8);
        assert_int_equal(study.candidates[0].runs.n, 3);
    }
}

static void a_race_across_jobs_has_few_stages(void **state)
{
    (void)state;
    struct study study;
    play(&study, (struct goal_terms){.kind = GOAL_BEST}, (double[]){1, 1, 1, 2});
    assert_in_range(study.stages, 3, 5);
    assert_int_equal(study.candidates[3].runs.n, 3);
    assert_int_equal(!!study.candidates[0].rule.raced + !!study.candidates[1].rule.raced +
                         !!study.candidates[2].rule.raced,
                     1);
}

static void a_base_runs_as_long_as_any_challenger(void **state)
{
    (void)state;
    struct study study;
    play(&study, (struct goal_terms){GOAL_COMPARE, .threshold = 0.02, .challengers = 3},
         (double[]){1, 1.5, 1.0195, NAN});
    assert_int_equal(study.candidates[1].runs.n, 7);
    assert_true(study.candidates[2].runs.n > 7);
    assert_int_equal(study.candidates[0].runs.n, study.candidates[2].runs.n);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_race_drops_losers_and_measures_its_winner_afresh),
        cmocka_unit_test(a_race_across_jobs_has_few_stages),
        cmocka_unit_test(a_base_runs_as_long_as_any_challenger),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
