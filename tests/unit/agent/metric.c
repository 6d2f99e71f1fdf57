#include "unit.h"

#include "agent/output/metric.h"
#include "campaign/files.h"

#include <string.h>
#include <sys/mman.h>

struct measurement {
    int outcome;
    struct printed_number sample;
    int64_t matches;
    struct error err;
};

/* The output lies between that of other runs, as in a job's log. */
static struct measurement measure(const char *pattern, const char *options, const char *output)
{
    static const char other[] = "v=999\n";
    AUTO_CLOSE int fd = memfd_create("log", 0);
    AUTO_FREE char *log = xformat("%s%s%s", other, output, other);
    assert_int_equal(write_all(fd, log, strlen(log)), 0);

    struct measurement result = {0};
    AUTO_ARENA struct arena arena = {0};
    const char *text = arena_format(&arena, "{\"name\": \"v\", \"pattern\": \"\"%s%s",
                                    options[1] == '}' ? "" : ", ", options + 1);
    struct metric_definition definition;
    assert_int_equal(record_parse(metric_definition, &definition, text, &arena, &result.err), 0);
    definition.pattern = pattern;
    struct metric metric;
    assert_int_equal(
        metric_compile(&definition, &(struct placeholders){0}, &arena, &metric, &result.err), 0);
    struct excerpt excerpt = {fd, (int64_t)strlen(other), (int64_t)strlen(output)};
    result.outcome = metric_measure(&metric, excerpt, &result.sample, &result.matches, &result.err);
    pattern_destroy(metric.pattern);
    return result;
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
        struct measurement got = measure("^v=(\\S+)$", cases[i].options, cases[i].output);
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
        struct measurement got =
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
    struct measurement got = measure("v=(\\d+)", "{\"take\": \"median\"}", text_string(&many));
    assert_non_null(strstr(got.err.message, "take: mean"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(take_and_skip_choose_the_sample),
        cmocka_unit_test(each_match_counts_once_wherever_a_window_ends),
        cmocka_unit_test(limits_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
