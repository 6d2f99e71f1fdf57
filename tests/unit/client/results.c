/* results.c - the table of results, and what is said around it. */
#include "fixtures.h"
#include "views/views.h"

static json_object *scaling_results(void)
{
    return reply(
        "{'id': 3, 'experiment': 'lj', 'state': 'done', 'confidence': 0.95, 'primary': 'loop',"
        " 'metric': 'loop', 'scaling': 'strong', 'over': 'cores',"
        " 'metrics': {'loop': {'unit': 's', 'better': 'lower'}, 'max_rss': {'unit': 'B'}, "
        "'unused': {}},"
        " 'configurations': ["
        "  {'name': 'ranks=1', 'state': 'done', 'series': 1, 'reference': 'ranks=1',"
        "   'scope': 'one-allocation', 'speedup': {'value': 1, 'low': 1, 'high': 1},"
        "   'metrics': {'loop': {'n': 7, 'median': 1.105, 'low': 1.098, 'high': 1.12},"
        "               'max_rss': {'n': 7, 'median': 2097152}}},"
        "  {'name': 'ranks=2', 'state': 'done', 'series': 1, 'reference': 'ranks=1',"
        "   'scope': 'one-allocation', 'speedup': {'value': 1.7, 'low': 1.66, 'high': 1.74},"
        "   'efficiency': {'value': 0.85, 'low': 0.83, 'high': 0.87},"
        "   'metrics': {'loop': {'n': 11, 'median': 0.65, 'low': 0.64, 'high': 0.66,"
        "                        'outliers': [4]}}}]}");
}

static json_object *configuration(json_object *results, size_t index)
{
    return list_item(field(results, "configurations"), index);
}

static struct page shown(json_object *results)
{
    struct page page = {0};
    view_results(&page, results, (struct results_choice){0});
    return page;
}

static void a_scaling_series_is_one_table(void **state)
{
    AUTO_JSON json_object *results = scaling_results();
    AUTO_PAGE struct page page = shown(results);
    (void)state;
    assert_string_equal(
        text_string(&page.text),
        "Campaign 3 (lj): done\n"
        "loop (primary metric): median with 95% confidence, lower is better\n\n"
        "configuration  runs   median    95% interval  speed-up            efficiency    notes\n"
        "ranks=1           7  1.105 s  [1.098, 1.120]  reference\n"
        "ranks=2          11  0.650 s  [0.640, 0.660]  1.70x [1.66, 1.74]  85% [83, 87]  1 "
        "outlier\n\n"
        "Speed-up is relative to ranks=1; efficiency is for strong scaling over cores.\n\n"
        "Intervals cover the noise within one allocation, not differences between allocations.\n");
}

static void a_terminal_with_room_gets_bars(void **state)
{
    static const struct {
        size_t columns;
        bool unicode;
        const char *first, *second;
    } cases[] = {
        {200, true, "]  ████████████████  reference", "]  █████████▌        1.70x"},
        {101, false, "]  ##########  reference", "]  ######      1.70x"},
        {90, true, "]  reference", "]  1.70x"},
    };
    AUTO_JSON json_object *results = scaling_results();
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_PAGE struct page page = {.columns = cases[i].columns, .unicode = cases[i].unicode};
        view_results(&page, results, (struct results_choice){0});
        assert_shows(&page, cases[i].first);
        assert_shows(&page, cases[i].second);
    }
}

static void notes_that_do_not_fit_go_below(void **state)
{
    AUTO_JSON json_object *results = scaling_results();
    (void)state;
    put(configuration(results, 1), "precision",
        reply("{'target': 0.01, 'achieved': 0.0154, 'reached': false}"));
    AUTO_PAGE struct page page = shown(results);
    assert_shows(&page, "85% [83, 87]\n");
    assert_shows(&page, "note: ranks=2: target not reached: 1.54%, wanted 1%\n");
    put_text(configuration(results, 1), "state", "running");
    AUTO_PAGE struct page unfinished = shown(results);
    assert_lacks(&unfinished, "not reached");
}

static void too_few_runs_have_no_interval(void **state)
{
    AUTO_JSON json_object *results = scaling_results();
    (void)state;
    for (size_t i = 0; i < 2; i++)
        put(configuration(results, i), "metrics", reply("{'loop': {'n': 3, 'median': 1}}"));
    put(configuration(results, 1), "precision", reply("{'target': 0.02, 'reached': false}"));
    AUTO_PAGE struct page page = shown(results);
    assert_shows(&page, "no interval below 6 runs");
    assert_shows(&page, "no interval below 7 runs");
    assert_lacks(&page, "95% interval");
    assert_lacks(&page, "Intervals cover");
}

static void equal_scales_are_ranked(void **state)
{
    AUTO_JSON json_object *results = scaling_results();
    (void)state;
    put_int(configuration(results, 0), "rank", 2);
    put_int(configuration(results, 1), "rank", 1);
    put(configuration(results, 1), "efficiency", NULL);
    AUTO_PAGE struct page page = shown(results);
    assert_shows(&page, "rank  notes\n");
    assert_shows(&page, "1.74]     1  1 outlier\n");
    assert_lacks(&page, "efficiency");
}

static void equal_warnings_are_merged(void **state)
{
    AUTO_JSON json_object *results = scaling_results();
    (void)state;
    put(results, "warnings",
        reply("[{'message': 'general'}, {'message': 'own', 'configuration': 'ranks=2'}]"));
    put(configuration(results, 0), "warnings", reply("[{'message': 'shared'}]"));
    put(configuration(results, 1), "warnings",
        reply("[{'message': 'shared'}, {'message': 'own'}]"));
    AUTO_PAGE struct page page = shown(results);
    assert_shows(&page, "\n\nwarning: general\n"
                        "warning: ranks=2: own\n"
                        "warning: all configurations: shared\n\n");
}

static void other_metrics_have_no_speedup(void **state)
{
    AUTO_JSON json_object *results = scaling_results();
    AUTO_PAGE struct page one = {0};
    AUTO_PAGE struct page all = {0};
    (void)state;
    view_results(&all, results, (struct results_choice){.every_metric = true});
    put_text(results, "metric", "max_rss");
    for (size_t i = 0; i < 2; i++)
        put(configuration(results, i), "speedup", NULL);
    view_results(&one, results, (struct results_choice){0});
    assert_shows(&one, "2.00 MiB");
    assert_lacks(&one, "peed-up");
    assert_shows(&all, "1.70x");
    assert_shows(&all, "2.00 MiB");
    assert_lacks(&all, "unused");
}

static void interleaved_series_are_brought_together(void **state)
{
    AUTO_JSON json_object *results =
        reply("{'configurations': [{'name': 'a1', 'series': 1}, {'name': 'b1', 'series': 2},"
              "                    {'name': 'a2', 'series': 1}, {'name': 'b2', 'series': 2}]}");
    AUTO_PAGE struct page page = shown(results);
    (void)state;
    assert_shows(&page, "a1                0\na2                0\n\nb1                0\nb2");
}

static void descriptions_and_a_past_result_are_shown(void **state)
{
    AUTO_JSON json_object *results = scaling_results();
    (void)state;
    put_text(results, "description", "Before the upgrade");
    put_text(configuration(results, 0), "description", "Before the upgrade");
    put_text(configuration(results, 1), "description", "Two sockets");
    put(results, "past_result",
        reply("{'source': 'a.stf', 'time': 2.5, 'rank_times': [2.5, 1.5], 'load_balance': 0.8}"));
    AUTO_PAGE struct page page = shown(results);
    assert_shows(&page, "done\n  Before the upgrade\n");
    assert_shows(&page, "\n\nranks=2: Two sockets\n");
    assert_lacks(&page, "ranks=1: Before");
    assert_shows(&page, "Past result from a.stf: 2.50 s on 2 ranks, load balance 80%.");
}

static void the_trimmed_summary_is_a_second_table(void **state)
{
    AUTO_JSON json_object *results = scaling_results();
    (void)state;
    put(field(field(configuration(results, 1), "metrics"), "loop"), "trimmed",
        reply("{'left_out': [4, 9], 'n': 9, 'min': 0.64, 'median': 0.65, 'mean': 0.651, 'max': "
              "0.66}"));
    AUTO_PAGE struct page page = shown(results);
    assert_shows(&page, "11  0.650 s");
    assert_shows(&page, "loop, trimmed: without the runs");
    assert_shows(&page,
                 "configuration  kept     min  median    mean     max  repetitions left out\n"
                 "ranks=2           9  640 ms  650 ms  651 ms  660 ms  4, 9\n");
}

static void many_notes_of_one_kind_hide_no_other_kind(void **state)
{
    AUTO_JSON json_object *results = scaling_results();
    (void)state;
    for (int i = 10; i < 99; i++) {
        AUTO_FREE char *text = xformat("{'name': 'n=%d', 'state': 'done', 'runs': {'failed': %d},"
                                       " 'precision': {'target': 0.02, 'achieved': 0.%d}}",
                                       i, i == 98, i);
        list_add(field(results, "configurations"), reply(text));
    }
    AUTO_PAGE struct page page = shown(results);
    assert_shows(&page,
                 "note: n=13: target not reached: 13%, wanted 2%\n  ... and 85 more like these");
    assert_lacks(&page, "note: n=14");
    assert_shows(&page, "note: n=98: 1 failed run\n");
}

static void a_histogram_comes_on_request(void **state)
{
    AUTO_JSON json_object *results = scaling_results();
    AUTO_PAGE struct page page = {0};
    (void)state;
    json_object *summary = field(field(configuration(results, 1), "metrics"), "loop");
    put(summary, "deciles", reply("[0.64, 0.6405]"));
    put(summary, "histogram", reply("{'from': 0.64, 'width': 0.0005, 'counts': [40, 0, 2]}"));
    view_results(&page, results, (struct results_choice){.distributions = true});
    assert_shows(&page, "loop of ranks=2\ndeciles, 10% to 100%: 640.0 640.5 ms\n");
    assert_shows(&page, "####\n640.5 ms\n641.0 ms     2  ##\n");
    AUTO_PAGE struct page usual = shown(results);
    assert_lacks(&usual, "deciles");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scaling_series_is_one_table),
        cmocka_unit_test(a_terminal_with_room_gets_bars),
        cmocka_unit_test(notes_that_do_not_fit_go_below),
        cmocka_unit_test(too_few_runs_have_no_interval),
        cmocka_unit_test(equal_scales_are_ranked),
        cmocka_unit_test(equal_warnings_are_merged),
        cmocka_unit_test(other_metrics_have_no_speedup),
        cmocka_unit_test(interleaved_series_are_brought_together),
        cmocka_unit_test(descriptions_and_a_past_result_are_shown),
        cmocka_unit_test(the_trimmed_summary_is_a_second_table),
        cmocka_unit_test(many_notes_of_one_kind_hide_no_other_kind),
        cmocka_unit_test(a_histogram_comes_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
