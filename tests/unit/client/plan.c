/* plan.c - the view of a dry run. */
#include "fixtures.h"
#include "views/views.h"

static struct page shown(json_object *plan)
{
    struct page page = {0};
    view_plan(&page, plan);
    return page;
}

static void a_text_is_shown_once_and_then_by_its_differences(void **state)
{
    AUTO_JSON json_object *plan =
        reply("{'runnable': true, 'configurations': ["
              " {'name': 'a', 'build': 'make', 'templates': {'in': 'title\\n\\nn 1\\n'}},"
              " {'name': 'b', 'build': 'make', 'templates': {'in': 'title\\n\\nn 2\\n'}},"
              " {'name': 'c', 'build': 'make', 'templates': {'in': '\\u001b[2J'}}]}");
    AUTO_PAGE struct page page = shown(plan);
    (void)state;
    assert_shows(&page, "Build for all configurations:\n   1 | make\n\n"
                        "in for a:\n   1 | title\n   2 |\n   3 | n 1\n\n"
                        "in for b, where it differs from the first:\n   3 | n 2\n\n"
                        "in for c:\n   1 | \\x1b[2J\n");
    assert_lacks(&page, "refused");
}

static void a_large_sweep_shows_its_first_versions(void **state)
{
    AUTO_JSON json_object *plan = reply("{'configurations': []}");
    (void)state;
    for (int i = 0; i < 100; i++) {
        AUTO_FREE char *text = xformat("{'name': 'n=%d', 'build': 'make N=%d'}", i, i);
        list_add(field(plan, "configurations"), reply(text));
    }
    AUTO_PAGE struct page page = shown(plan);
    assert_shows(&page, "make N=7\n... and 92 more versions; --json has them\n");
    assert_lacks(&page, "make N=8");
}

static void a_request_shows_its_gpus_options_and_script(void **state)
{
    AUTO_JSON json_object *plan =
        reply("{'configurations': [{'name': 'a', 'gpus_per_rank': 2}], 'jobs': ["
              " {'id': 1, 'request': {'gpus_per_node': 4, 'options': ['-a', '-b'],"
              "                       'script': '#!/bin/sh\\n@CAMPAIGN_AGENT@\\n'}},"
              " {'id': 2, 'request': {'nodes': 1, 'memory': 2048, 'base': '/', 'gpus_per_node': 0, "
              "'options': []}}]}");
    AUTO_PAGE struct page page = shown(plan);
    (void)state;
    assert_shows(&page, "gpus_per_node=4, options=[-a, -b], your script\n");
    assert_shows(&page, " nodes=1, memory=2.00 GiB\n");
    assert_shows(&page, "configuration  gpus_per_rank\n");
    assert_shows(&page, "Job script for job 1:\n   1 | #!/bin/sh\n   2 | @CAMPAIGN_AGENT@\n");
}

static void a_plan_that_cannot_run_says_so(void **state)
{
    AUTO_JSON json_object *plan = reply("{'runnable': false}");
    AUTO_PAGE struct page page = shown(plan);
    (void)state;
    assert_shows(&page, "A submission would be refused");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_text_is_shown_once_and_then_by_its_differences),
        cmocka_unit_test(a_large_sweep_shows_its_first_versions),
        cmocka_unit_test(a_request_shows_its_gpus_options_and_script),
        cmocka_unit_test(a_plan_that_cannot_run_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
