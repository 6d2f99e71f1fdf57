#include "readings.h"

#include "reading/computed.h"

#define OUTPUT "solve 1.5\nrow fft 2.0\nrow 8 3.0\nrow halo-swap 4.0\n"
#define READ "solve=1.5 t.fft=2 t.8=3 t.halo-swap=4"

static char *keys_with(const char *expression)
{
    return xformat("'metrics': {'e': {'expression': '%s'}, 'solve': {'pattern': 'solve (\\S+)'}, "
                   "'t': {'pattern': 'row (?<name>\\S+) (?<value>\\S+)'}, "
                   "'io': {'pattern': 'io (\\S+)', 'optional': true}, "
                   "'later': {'expression': '%s'}}",
                   expression, string_equals(expression, "later + 0") ? "e" : "solve * 2");
}

static void an_expression_sees_metrics_and_parameters(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"solve * ranks", "e=6 later=3"},
        {"n * 1000000000000 * n * 1000000", "e=1e+20 later=3"},
        {"t[ranks * 2]", "e=3 later=3"},
        {"n / time", "e=5 later=3"},
        {"t.fft + t[8] + t[ [[halo-swap]] ]", "e=9 later=3"},
        {"(io or 0) + (t.other or 1)", "e=1 later=3"},
        {"max(later, 1)", "later=3 e=3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *keys = keys_with(cases[i][0]);
        AUTO_FREE char *values = xformat(READ " %s", cases[i][1]);
        assert_reads(keys, OUTPUT, values, NULL);
    }
}

static void each_of_a_long_chain_may_need_the_next(void **state)
{
    (void)state;
    enum { LAST = 999 };
    AUTO_TEXT struct text keys = {0};
    text_append(&keys, "'metrics': {");
    for (int i = 0; i < LAST; i++)
        text_printf(&keys, "'m%d': {'expression': 'm%d + 1'}, ", i, i + 1);
    text_printf(&keys, "'m%d': {'expression': '0'}}", LAST);
    AUTO_JUDGEMENT struct judgement *run = judge(keys.data, "");
    assert_int_equal(run->outcome, 0);
    assert_int_equal((int)number_named(run->findings.metrics, "m0"), LAST);
}

static void it_is_no_finer_than_its_inputs(void **state)
{
    (void)state;
    AUTO_FREE char *keys = keys_with("solve * ranks - t.fft");
    AUTO_JUDGEMENT struct judgement *run = judge(keys, OUTPUT);
    assert_true(fabs(number_named(run->findings.ticks, "e") - 0.5) < 1e-9);
}

static void what_gives_no_number_fails_the_run(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"io", "metric e: 'io' gives nil, as the run did not give io"},
        {"t.ftt * 2", "metric e: 't.ftt * 2' needs t.ftt, which the run did not give"},
        {"launch_time + 1", "needs launch_time"},
        {"solve > 2 and 1 or nil", "gives nil"},
        {"solve / 0", "infinite"},
        {"solve > 1", "gives a boolean"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *keys = keys_with(cases[i][0]);
        assert_reads(keys, OUTPUT, READ " later=3", cases[i][1]);
    }
    assert_reads("'metrics': {'e': {'expression': 'launch_time * 2', 'optional': true}}", "", "",
                 NULL);
}

static void what_no_values_can_mend_is_found_beforehand(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"t.any * slove", "metric e: 'slove' is unknown here"},
        {"solve ** 2", "Lua writes ** as ^"},
        {"later + 0", "needs its own value"},
        {"t", "gives a table"},
        {"1 / (solve - t.fft)", NULL},
        {"t.a.b + io + cpu_time + later", NULL},
    };
    struct evaluator evaluator = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_ARENA struct arena arena = {0};
        struct spec spec = spec_with(arena_keep(&arena, keys_with(cases[i][0])), &arena);
        const struct metric_definition *culprit = NULL;
        struct error err = {0};
        int outcome = computed_check(&evaluator, &spec, &culprit, &err);
        if (cases[i][1] ? outcome == 0 || !strstr(err.message, cases[i][1]) : outcome < 0)
            fail_msg("%s gave: %s", cases[i][0], err.message);
        assert_ptr_equal(culprit, cases[i][1] ? spec.metrics.items : NULL);
    }
    evaluator_free(&evaluator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_expression_sees_metrics_and_parameters),
        cmocka_unit_test(each_of_a_long_chain_may_need_the_next),
        cmocka_unit_test(it_is_no_finer_than_its_inputs),
        cmocka_unit_test(what_gives_no_number_fails_the_run),
        cmocka_unit_test(what_no_values_can_mend_is_found_beforehand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
