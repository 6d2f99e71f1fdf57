#include "readings.h"

static void assert_path(const char *path, const char *text, const char *values, const char *error)
{
    AUTO_FREE char *keys = xformat("'metrics': {'v': {'path': '%s', 'take': 'sum'}}", path);
    assert_reads(keys, text, values, error);
}

#define REPORT                                                                                     \
    "{\"results\":{\"solve\":{\"time\":1.50,\"ok\":true,\"note\":\"\\ud83d\\ude00 \\\"}\"},"       \
    "\"steps\":[{\"t\":1},{\"t\":2},{\"t\":4}],\"a.b\":7,\"none\":null,\"10\":3,"                  \
    "\"timers\":{\"fft\":1,\"name\":\"x\",\"halo swap\":2,\"inner\":{\"x\":5}}}}"

static void a_path_leads_to_its_number(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"results.solve.time", "v=1.5"},
        {"$.results.solve.time", "v=1.5"},
        {".results.solve.time", "v=1.5"},
        {"results.steps[1].t", "v=2"},
        {"results.steps.2.t", "v=4"},
        {"results.steps[*].t", "v=7"},
        {"results.a.b", "v=7"},
        {"results.{{n}}", "v=3"},
        {"results.timers.*", "v.fft=1 v.halo swap=2"},
        {"results.steps.*.t", "v.0=1 v.1=2 v.2=4"},
        {"*.timers.*.x", "v.results.inner=5"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_path(cases[i][0], REPORT, cases[i][1], NULL);
    assert_path("*", "{\"\\ud569\": 1}", "v.\xed\x95\xa9=1", NULL);
    AUTO_JUDGEMENT struct judgement *run =
        judge("'metrics': {'v': {'path': 'results.solve.time'}}", REPORT);
    assert_true(number_named(run->findings.ticks, "v") == 0.01);
}

static void keys_may_be_quoted(void **state)
{
    (void)state;
    static const char *const paths[] = {"a[\"9.5\"].b", "a['9.5']['b']", "a.\"9.5\".b",
                                        ".[\"a\"].9.5.b"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct excerpt text = among_others("{\"a\": {\"9.5\": {\"b\": 7}, \"9\": 1}}");
        struct metric_definition definition = {"v", .path = paths[i]};
        AUTO_ARENA struct arena arena = {0};
        struct metric metric;
        assert_int_equal(
            metric_compile(&definition, &(struct placeholders){0}, &arena, &metric, IGNORED), 0);
        struct measurement measurement = {.metric = &metric};
        measurement_parse(&measurement, text);
        assert_true(measurement.single.count == 1 && measurement.single.result.value == 7);
        measurement_free(&measurement);
        close_variable(&text.fd);
    }
}

static void every_way_of_writing_it_gives_the_same(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "{\"a\": {\"b\": 2.5}}",
        "\xef\xbb\xbf{\r\n\t\"a\": {\r\n\t\t\"b\": 2.5\r\n\t}\r\n}\r\n",
        "  {\"a\": {\"b\": \"2.5\"}}\n",
        "banner: \xff @\n[INFO] x\n{oops: \"\n{\"a\": {\"b\": 2.5}} @ done\n`end\n",
        "{\"a\": {\"b\": 1}}\n{\"other\": 1}\n{\"a\": {\"b\": 1.5}}\n",
        "\033[1m{\033[0m\"a\": {\"b\": \033[32m2.5\033[0m}}\n",
        "{\"x\": NaN, \"a\": {\"b\": 25e-1}}",
        "# report\n\na:\n  b: 2.5\n",
        "\xef\xbb\xbf---\r\na:\r\n  b: 2.5 # seconds\r\n...\r\n",
        "a: {b: 1}\n---\na: {b: 1.5}\n",
        "x: &x [1]\ny: *x\na:\n  b: 2.5\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_path("a.b", texts[i], "v=2.5", NULL);
    assert_path("[1].t", "[INFO] x\n[\n{\"t\": 1},\n{\"t\": 2}\n]\n", "v=2", NULL);
    assert_path("Final Summary.GFLOP/s rating of", "Final Summary:\n  GFLOP/s rating of: 8.8\n",
                "v=8.8", NULL);
}

static void what_is_no_number_is_named(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"results.solve.tme", REPORT,
         "metric v: in stdout: there is no results.solve.tme: results.solve has the keys time, ok, "
         "note"},
        {"result", REPORT, "the top has the keys results"},
        {"results.solve", REPORT, "results.solve is not a number: results.solve has the keys time"},
        {"results.steps", REPORT, "is a list of 3"},
        {"results.steps[3].t", REPORT, "results.steps is a list of 3"},
        {"results.solve.ok", REPORT, "'true' is not a number"},
        {"results.none", REPORT, "results.none is null"},
        {"results.solve.time.x", REPORT, "results.solve.time is a single value"},
        {"results.solve.*.x", REPORT, "there is no"},
        {"a", "", "it is empty"},
        {"a", "{\"a\": 1, \"b\": [", "neither JSON nor YAML"},
        {"a", "{\"a\": 1}\n{\"a\": 2", "neither JSON nor YAML: line "},
        {"a", "a: 1\nb: c: d\n", "neither JSON nor YAML: line 2"},
        {"a", "a: 1\nb: \xff\n", "neither JSON nor YAML: line 2"},
        {"b.c", "a: &a {c: 1}\nb: *a\n", "alias *a"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_path(cases[i][0], cases[i][1], "", cases[i][2]);
    AUTO_TEXT struct text deep = {0};
    for (int i = 0; i < 100000; i++)
        text_append(&deep, "{\"a\":");
    assert_path("a", deep.data, "", "limit of 100");
    assert_reads("'metrics': {'v': {'path': 'results.none', 'optional': true}}", REPORT, "", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_leads_to_its_number),
        cmocka_unit_test(keys_may_be_quoted),
        cmocka_unit_test(every_way_of_writing_it_gives_the_same),
        cmocka_unit_test(what_is_no_number_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
