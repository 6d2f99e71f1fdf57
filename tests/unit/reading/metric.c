#include "readings.h"

struct reading {
    int outcome;
    struct quantity sample;
    int64_t matches;
    struct error err;
};

static struct reading measure(const char *pattern, const char *options, const char *output)
{
    AUTO_FREE char *keys = xformat("'metrics': {'v': {'pattern': '%s'%s%s}", pattern,
                                   options[1] == '}' ? "" : ", ", options + 1);
    AUTO_JUDGEMENT struct judgement *run = judge(keys, output);
    const struct findings *found = &run->findings;
    return (struct reading){
        run->outcome,
        {.value = number_named(found->metrics, "v"), .tick = number_named(found->ticks, "v")},
        found->origins.count ? found->origins.items->matches : 0,
        run->err};
}

static void take_and_skip_choose_the_sample(void **state)
{
    (void)state;
    static const char four[] = "v=4\nv=1.5\r\nv=8.25\nv=2";
    static const struct {
        const char *options, *output;
        double value, tick;
        const char *error;
    } cases[] = {
        {"{}", four, 2, 1, NULL},
        {"{\"take\": \"first\"}", four, 4, 1, NULL},
        {"{\"take\": \"first\", \"skip\": 1}", four, 1.5, 0.1, NULL},
        {"{\"take\": \"min\"}", four, 1.5, 0.1, NULL},
        {"{\"take\": \"max\"}", four, 8.25, 0.01, NULL},
        {"{\"take\": \"sum\"}", four, 15.75, 0.01, NULL},
        {"{\"take\": \"mean\", \"skip\": 2}", four, 5.125, 0.01, NULL},
        {"{\"take\": \"median\", \"resolution\": 0.5}", four, 3, 0.5, NULL},
        {"{}", "v=header\nv=3\n", 3, 1, NULL},
        {"{\"take\": \"first\"}", "v=3\nv=NaN\n", 3, 1, NULL},
        {"{}", "v=3\nv=NaN\n", .error = "'NaN'"},
        {"{\"take\": \"min\"}", "v=NaN\nv=3\n", .error = "'NaN'"},
        {"{\"take\": \"sum\"}", "v=1e308\nv=1e308\n", .error = "too large"},
        {"{\"skip\": 4}", four, .error = "after the first 4"},
        {"{}", "", .error = "no match"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reading got = measure("^v=(\\S+)$", cases[i].options, cases[i].output);
        if (cases[i].error ? got.outcome == 0 || !strstr(got.err.message, cases[i].error)
                           : got.outcome < 0 || got.sample.value != cases[i].value ||
                                 got.sample.tick != cases[i].tick)
            fail_msg("case %zu gave %g, tick %g: %s", i, got.sample.value, got.sample.tick,
                     got.err.message);
    }
}

static void each_match_counts_once_wherever_a_window_ends(void **state)
{
    (void)state;
    static const int gaps[] = {0, 1, 4093, SCAN_SPAN - 64};
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        AUTO_TEXT struct text output = {0};
        int64_t count = 0;
        while (output.length < (size_t)3 * SCAN_WINDOW)
            text_printf(&output, "xbegin\nbegin\n%*s\nv=%lld\n", gaps[i], "", (long long)++count);
        struct reading got =
            measure("^begin\\s+v=(\\d+)", "{\"take\": \"sum\"}", text_string(&output));
        assert_int_equal(got.outcome, 0);
        assert_int_equal(got.matches, count);
        assert_int_equal((int64_t)got.sample.value, count * (count + 1) / 2);
    }
}

static void limits_are_reported(void **state)
{
    (void)state;
    AUTO_FREE char *far_apart = xformat("begin%*sv=1\n", 2 * SCAN_WINDOW, "");
    assert_non_null(strstr(measure("^begin *v=(\\d+)", "{}", far_apart).err.message, "32 KiB"));
    AUTO_TEXT struct text many = {0};
    for (int i = 0; i <= 100000; i++)
        text_append(&many, "v=1\n");
    struct reading got = measure("v=(\\d+)", "{\"take\": \"median\"}", text_string(&many));
    assert_non_null(strstr(got.err.message, "take: mean"));
}

static void colours_are_not_text(void **state)
{
    (void)state;
    static const char *const outputs[] = {
        "Time \033[1;32m2.50\033[0m s\n",
        "\033[38;5;208mTime\033[m \033[4m2\033[0m.50\033(B\033[m\033[K s\r\n",
        "\033]0;Time 7 s\aTime \033]8;;file:1\033\\2.50\033]8;;\033\\ s\n",
        "\xef\xbb\xbfTime 2.50 s\n",
        "a stray \033]\nTime\033[12C2.50 s\n",
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        assert_reads("'metrics': {'a': {'pattern': '^Time (\\S+) s$'}, 'b': {'pattern': 'Time "
                     "\\D*([0-9.]+)', 'take': 'first'}}, 'expect': {'output': ['^Time 2.50 s$']}",
                     outputs[i], "a=2.5 b=2.5", NULL);
    AUTO_TEXT struct text many = {0};
    for (int i = 0; i < 100000; i++)
        text_append(&many, "v=\033[1;32m2\033[0m\n");
    assert_reads("'metrics': {'v': {'pattern': '^v=(\\d+)$', 'take': 'sum'}}", many.data,
                 "v=200000", NULL);
}

static void a_failed_run_keeps_what_it_gave(void **state)
{
    (void)state;
    assert_reads("'metrics': {'a': {'pattern': 'Typo (\\S+)'}, 'b': {'pattern': 'b=(\\S+)'}}",
                 "b=3\n", "b=3", "metric a: 'Typo (\\S+)' has no match in stdout");
    assert_reads("'metrics': {'b': {'pattern': 'b=(\\S+)'}}, 'expect': {'absent': ['^FAIL']}",
                 "b=3\nFAILED here\n", "b=3", "must be absent: FAILED here");
}

#define TIMERS "'metrics': {'t': {'pattern': '^(?<name>[\\w ]+?) +(?<value>\\S+)$'"

static void named_groups_give_a_family(void **state)
{
    (void)state;
    assert_reads(TIMERS "}}",
                 "Timer seconds\nname -----\nfft 1.5\r\nhalo   swap  2\nInfo Information\n",
                 "t.fft=1.5 t.halo swap=2", NULL);
    assert_reads(TIMERS ", 'take': 'sum', 'skip': 1}}", "a 100\nb 100\nc 9\na 1\nb 2\na 3\n",
                 "t.a=4 t.b=2", NULL);
    assert_reads(TIMERS "}}", "a 1\nb NaN\nc 3\n", "t.a=1 t.c=3", "metric t.b: 'NaN'");
    assert_reads(TIMERS "}}", "a 1\nb *****\n", "t.a=1", "metric t.b: ");
    assert_reads(TIMERS "}}", "Timer seconds\n", "", "no match with a number");
    assert_reads(TIMERS ", 'optional': true}}", "", "", NULL);
    assert_reads("'metrics': {'t': {'pattern': 'min (?<min>\\S+) max (?<max>\\S+)'}}",
                 "min 1 max 2", "t.min=1 t.max=2", NULL);
    assert_reads("'metrics': {'t': {'pattern': '(?<name>\\w+): (?<cpu>\\S+) (?<wall>\\S+)'}}",
                 "a: 1 2\nb: 3 4\n", "t.a.cpu=1 t.a.wall=2 t.b.cpu=3 t.b.wall=4", NULL);
    assert_reads("'metrics': {'t': {'pattern': 'took (?<seconds>\\S+)'}}", "took 3", "t=3", NULL);
}

static void a_family_has_limits(void **state)
{
    (void)state;
    AUTO_TEXT struct text rows = {0};
    for (int i = 0; i < 1000; i++)
        text_printf(&rows, "m%d 1\n", i);
    AUTO_JUDGEMENT struct judgement *full = judge(TIMERS "}}", rows.data);
    assert_int_equal(full->outcome, 0);
    assert_int_equal(full->findings.metrics.count, 1001);
    text_append(&rows, "extra 1\n");
    assert_reads(TIMERS "}}", rows.data, "", "'extra' would be one more than the limit of 1000");
    AUTO_FREE char *long_name = xformat("%0101d 1\n", 0);
    assert_reads(TIMERS "}}", long_name, "", "limit of 100 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(take_and_skip_choose_the_sample),
        cmocka_unit_test(each_match_counts_once_wherever_a_window_ends),
        cmocka_unit_test(limits_are_reported),
        cmocka_unit_test(colours_are_not_text),
        cmocka_unit_test(a_failed_run_keeps_what_it_gave),
        cmocka_unit_test(named_groups_give_a_family),
        cmocka_unit_test(a_family_has_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
