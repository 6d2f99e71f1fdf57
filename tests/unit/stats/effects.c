/* Which parameters matter, from three runs of each entrant. */
#include "unit.h"

#include "noise.h"
#include "stats/effects.h"

enum { PARAMETERS = 3, LEVELS = 3, POINTS = LEVELS * LEVELS * LEVELS };

struct sweep {
    struct trial trials[POINTS];
    size_t values[PARAMETERS][POINTS];
    size_t count;
};

/* The time at a point, or NAN for a hole. */
typedef double model(int a, int b, int c);

static struct sweep run_sweep(model *time, struct noise *noise)
{
    struct sweep sweep = {0};
    for (int point = 0; point < POINTS; point++) {
        int at[] = {point / (LEVELS * LEVELS), point / LEVELS % LEVELS, point % LEVELS};
        double level = time(at[0], at[1], at[2]);
        if (isnan(level))
            continue;
        draw_runs(noise, sweep.trials[sweep.count].runs, RACE_FIRST_CUT);
        scale_runs(sweep.trials[sweep.count].runs, RACE_FIRST_CUT, level);
        for (int p = 0; p < PARAMETERS; p++)
            sweep.values[p][sweep.count] = (size_t)at[p];
        sweep.count++;
    }
    return sweep;
}

static struct effect_list effects_in(struct arena *arena, const struct sweep *sweep, bool higher)
{
    const size_t *values[] = {sweep->values[0], sweep->values[1], sweep->values[2]};
    return effects_find(arena, sweep->trials, sweep->count, values, PARAMETERS, higher);
}

static struct effect_list effects_of(struct arena *arena, model *time)
{
    struct noise noise = noise_of(NORMAL, 0.005, 1);
    struct sweep sweep = run_sweep(time, &noise);
    return effects_in(arena, &sweep, false);
}

static double by_a(int a, int b, int c)
{
    (void)b, (void)c;
    return 1 + 0.05 * a;
}

/* A large b comes only with a large a, so plain means would blame b too. */
static double by_a_with_holes(int a, int b, int c)
{
    return b > a ? NAN : by_a(a, b, c);
}

static double by_a_tied_to_b(int a, int b, int c)
{
    return a + b == 2 ? by_a(a, b, c) : NAN;
}

static double by_a_tied_to_both(int a, int b, int c)
{
    return a + b + c == 2 ? by_a(a, b, c) : NAN;
}

static double by_a_against_b(int a, int b, int c)
{
    (void)c;
    return exp(0.1 * (a - 1) * (b - 1));
}

static double flat_and_short(int a, int b, int c)
{
    (void)c;
    return a || b ? NAN : 1;
}

static void a_hole_does_not_pass_one_effect_for_another(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    struct effect_list effects = effects_of(&arena, by_a_with_holes);
    assert_int_equal(effects.count, 3);
    assert_int_equal(effects.items[0].parameters.items[0], 0);
    assert_int_equal(effects.items[0].kind, EFFECT_STEADY);
    assert_true(holds(effects.items[0].ratio, 1.1));
    assert_int_equal(effects.items[1].kind, EFFECT_UNSEEN);
    assert_int_equal(effects.items[2].kind, EFFECT_UNSEEN);
}

static void parameters_that_change_together_share_an_effect(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    struct effect_list pair = effects_of(&arena, by_a_tied_to_b);
    assert_int_equal(pair.count, 2);
    assert_int_equal(pair.items[0].parameters.count, 2);
    assert_true(holds(pair.items[0].ratio, 1.1));
    struct effect_list all = effects_of(&arena, by_a_tied_to_both);
    assert_int_equal(all.count, 1);
    assert_int_equal(all.items[0].parameters.count, 3);
    assert_int_equal(all.items[0].kind, EFFECT_STEADY);
}

static void effects_that_cancel_are_not_taken_for_none(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    struct effect_list effects = effects_of(&arena, by_a_against_b);
    assert_int_equal(effects.items[0].kind, EFFECT_MIXED);
    assert_int_equal(effects.items[1].kind, EFFECT_MIXED);
    assert_true(holds(effects.items[0].ratio, exp(0.2)));
    assert_int_equal(effects.items[2].kind, EFFECT_UNSEEN);
}

static void a_stray_run_hides_nothing_but_allocations_and_coarse_ticks_do(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    struct noise noise = noise_of(NORMAL, 0.005, 2);
    struct sweep sweep = run_sweep(by_a, &noise);
    sweep.trials[0].runs[0] *= 5;
    struct effect found = effects_in(&arena, &sweep, true).items[0];
    assert_true(found.kind == EFFECT_STEADY && holds(found.ratio, 1.1));
    assert_int_equal(sweep.values[0][found.best], 2);

    struct sweep coarse = sweep;
    for (size_t i = 0; i < sweep.count; i++) {
        coarse.trials[i].tick = 1;
        sweep.trials[i].job = (int)sweep.values[0][i];
    }
    assert_int_equal(effects_in(&arena, &coarse, true).items[0].kind, EFFECT_UNCLEAR);
    assert_true(effects_in(&arena, &sweep, true).items[0].ratio.low < 1.03);
}

static void a_whole_tick_is_a_difference_and_a_wide_bound_is_no_answer(void **state)
{
    (void)state;
    static const struct {
        struct trial pair[2];
        enum effect_kind kind;
    } examples[] = {
        {{{{1, 1, 1}, 1, 0}, {{2, 2, 2}, 1, 0}}, EFFECT_STEADY},
        {{{{0.3, 0.3, 0.3}, 0.1, 0}, {{0.2, 0.2, 0.2}, 0.1, 0}}, EFFECT_STEADY},
        {{{{1, 2, 1}, 1, 0}, {{2, 2, 1}, 1, 0}}, EFFECT_UNCLEAR},
        {{{{1, 1, 1}, 1, 0}, {{1, 1, 1}, 1, 0}}, EFFECT_UNCLEAR},
        {{{{95, 100, 105}, 1, 0}, {{104, 99, 110}, 1, 0}}, EFFECT_UNCLEAR},
        {{{{999, 1000, 1001}, 1, 0}, {{1001, 1002, 999}, 1, 0}}, EFFECT_UNSEEN},
    };
    AUTO_ARENA struct arena arena = {0};
    const size_t *values[] = {(size_t[]){1, 2}};
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct effect found = effects_find(&arena, examples[i].pair, 2, values, 1, false).items[0];
        assert_int_equal(found.kind, examples[i].kind);
        assert_true(found.kind != EFFECT_STEADY || found.ratio.low >= 1);
    }
}

static void an_idle_parameter_is_rarely_blamed(void **state)
{
    (void)state;
    model *const models[] = {by_a, by_a_with_holes, flat_and_short};
    int trials = trial_count(150, 4000);
    for (enum shape shape = 0; shape < SHAPE_COUNT; shape++) {
        for (size_t m = 0; m < COUNT_OF(models); m++) {
            struct noise noise = noise_of(shape, 0.02, 3);
            int blamed = 0;
            int found = 0;
            for (int trial = 0; trial < trials; trial++) {
                AUTO_ARENA struct arena arena = {0};
                struct sweep sweep = run_sweep(models[m], &noise);
                struct effect_list effects = effects_in(&arena, &sweep, false);
                bool wrong = false;
                FOR_EACH (effect, effects) {
                    wrong |= effect->kind >= EFFECT_STEADY && effect->parameters.items[0] > 0;
                    found += effect->kind >= EFFECT_STEADY && effect->parameters.items[0] == 0;
                }
                blamed += wrong;
            }
            print_message("%s, sweep %zu: blamed in %.1f%%, found in %.1f%%\n", shape_names[shape],
                          m, 100.0 * blamed / trials, 100.0 * found / trials);
            assert_true((double)blamed / trials <= 0.05 + chance_margin(0.05, trials));
            assert_true(models[m] != by_a || found > 0.95 * trials);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hole_does_not_pass_one_effect_for_another),
        cmocka_unit_test(parameters_that_change_together_share_an_effect),
        cmocka_unit_test(effects_that_cancel_are_not_taken_for_none),
        cmocka_unit_test(a_stray_run_hides_nothing_but_allocations_and_coarse_ticks_do),
        cmocka_unit_test(a_whole_tick_is_a_difference_and_a_wide_bound_is_no_answer),
        cmocka_unit_test(an_idle_parameter_is_rarely_blamed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
