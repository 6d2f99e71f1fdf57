#include "unit.h"

#include "campaign/text.h"
#include "core/syntax/pattern.h"

#include <string.h>

/* The number of matches, or -1 at the limit. */
static int search(const char *source, const char *piece, int times, const char *end)
{
    AUTO_TEXT struct text subject = {0};
    for (int i = 0; i < times; i++)
        text_append(&subject, piece);
    text_append(&subject, end);
    struct error err;
    struct pattern *pattern = pattern_compile(source, &err);
    struct pattern_match match;
    int count = 0;
    int found = 0;
    for (size_t offset = 0;
         (found = pattern_next(pattern, subject.data, subject.length, &offset, &match, &err)) > 0;)
        count++;
    pattern_destroy(pattern);
    assert_true(found == 0 || strstr(err.message, "match limit"));
    return found < 0 ? -1 : count;
}

static void cost_that_no_one_position_shows_is_limited(void **state)
{
    (void)state;
    assert_int_equal(search("(?:a+)+(\\d)", "aaaaaaaaaaaaaaaaaa!\n", 25000, ""), -1);
    assert_int_equal(search("(\\S+) s\\1?", "x", 500000, "\n s"), -1);
}

static void plain_patterns_get_through_long_output(void **state)
{
    (void)state;
    static const char line[] = "step 1200 of the run took 0.0123 s, and the residual is 1.5e-07\n";
    assert_int_equal(search("(\\S+) s,", line, 8000, ""), 8000);
    assert_int_equal(search(".*\\s(\\S+)\\s+seconds.*", line, 8000, "in 12 seconds\n"), 1);
    assert_int_equal(search("(?s)step.*?Total (\\S+)", line, 8000, "Total 12\n"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cost_that_no_one_position_shows_is_limited),
        cmocka_unit_test(plain_patterns_get_through_long_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
