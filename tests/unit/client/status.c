/* status.c - progress, and the views of a status. */
#include "fixtures.h"
#include "views/views.h"

static json_object *queued_status(void)
{
    return reply(
        "{'id': 3, 'experiment': 'lj', 'state': 'queued', 'scheduler': 'slurm',"
        " 'progress': {'done': 7, 'expected': 14, 'failed': 1, 'time_left': 200},"
        " 'jobs': [{'id': 2, 'state': 'pending', 'reason': 'Priority', 'scheduler_id': '4711'}],"
        " 'configurations': []}");
}

static void the_bar_has_time_left_and_the_pending_reason(void **state)
{
    AUTO_JSON json_object *status = queued_status();
    AUTO_PAGE struct page page = {.columns = 72};
    (void)state;
    view_progress_bar(&page, status);
    assert_string_equal(text_string(&page.text),
                        "queued  [#####-----]  50%  7/14 runs, 1 failed, about 3m 20s left\n"
                        "job 2 is pending: Priority\n");
}

static void a_pending_job_is_no_obstacle_while_another_runs(void **state)
{
    AUTO_JSON json_object *status = queued_status();
    (void)state;
    list_add(field(status, "jobs"), reply("{'id': 3, 'state': 'running'}"));
    AUTO_FREE char *obstacle = progress_obstacle(status);
    assert_string_equal(obstacle, "");
}

static void a_failure_comes_with_its_output_once(void **state)
{
    AUTO_JSON json_object *status = queued_status();
    AUTO_PAGE struct page page = {0};
    (void)state;
    put(status, "configurations",
        reply("[{'name': 'a', 'state': 'failed', 'error': 'exit status 3', 'failed_run': 9, "
              "'output': 'no\\u001b input\\n'},"
              " {'name': 'b', 'state': 'failed', 'error': 'exit status 3', "
              "'output': 'no\\u001b input\\n'},"
              " {'name': 'd', 'state': 'failed', 'error': 'exit status 3', 'output': 'other'},"
              " {'name': 'c', 'state': 'done'}]"));
    view_status(&page, status, 0, false);
    assert_shows(&page, "  2  pending      4711  Priority\n");
    assert_shows(&page, "failed: a, b: exit status 3\n"
                        "  | no\\x1b input\n"
                        "  Output of a: campaignctl logs 3 9\n");
    assert_shows(&page, "failed: d: exit status 3\n  | other\n");
}

static json_object *large_status(void)
{
    json_object *status = queued_status();
    for (int i = 0; i < 500; i++) {
        AUTO_FREE char *text =
            xformat("{'name': 'n=%d', 'state': '%s'}", i, i == 400 ? "running" : "done");
        list_add(field(status, "configurations"), reply(text));
    }
    return status;
}

static void many_configurations_are_summarised(void **state)
{
    AUTO_JSON json_object *status = large_status();
    AUTO_PAGE struct page brief = {0};
    AUTO_PAGE struct page full = {0};
    (void)state;
    view_status(&brief, status, 0, false);
    view_status(&full, status, 0, true);
    assert_shows(&brief, "n=400");
    assert_shows(&brief, "500 configurations: 1 running, 499 done");
    assert_lacks(&brief, "n=499");
    assert_shows(&full, "n=499");
}

static void the_live_view_fits_the_terminal(void **state)
{
    AUTO_JSON json_object *status = large_status();
    AUTO_PAGE struct page page = {.columns = 80, .rows = 24};
    (void)state;
    view_watch(&page, status, 0);
    size_t lines = 0;
    for (const char *at = text_string(&page.text); *at; at++)
        lines += *at == '\n';
    assert_int_equal(lines, 23);
    assert_shows(&page, "n=400");
}

static void builds_are_listed_and_counted(void **state)
{
    AUTO_JSON json_object *status = queued_status();
    AUTO_PAGE struct page page = {0};
    (void)state;
    put(status, "builds",
        reply("[{'id': 1, 'state': 'failed', 'configuration': 'a', 'job': 1, 'elapsed': 2.5},"
              " {'id': 2, 'state': 'building', 'configuration': 'b', 'job': 1},"
              " {'id': 3, 'state': 'waiting', 'configuration': 'c'}]"));
    put(status, "configurations",
        reply("[{'name': 'a', 'state': 'failed', 'error': 'no compiler', 'failed_build': 1}]"));
    view_status(&page, status, 0, false);
    assert_shows(&page, "building 2 of 3, 7/14 runs");
    assert_shows(&page, "build  state     job   time  first used by\n"
                        "    1  failed      1  2.5 s  a\n");
    assert_shows(&page, "no compiler\n  Build log of a: campaignctl logs 3 --build 1\n");
    put_text(list_item(field(status, "builds"), 1), "state", "done");
    assert_int_equal(progress_builds_begun(status), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bar_has_time_left_and_the_pending_reason),
        cmocka_unit_test(a_pending_job_is_no_obstacle_while_another_runs),
        cmocka_unit_test(a_failure_comes_with_its_output_once),
        cmocka_unit_test(many_configurations_are_summarised),
        cmocka_unit_test(the_live_view_fits_the_terminal),
        cmocka_unit_test(builds_are_listed_and_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
