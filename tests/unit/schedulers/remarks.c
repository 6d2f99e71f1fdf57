/* Another program's error output, as part of a message. */
#include "unit.h"

#include "campaign/text.h"
#include "schedulers/remarks.h"

#include <string.h>

static void joins_lines_without_their_labels(void **state)
{
    (void)state;
    struct error err = {.message = "refused"};
    remarks_append(&err, "\n\n");
    assert_string_equal(err.message, "refused");
    remarks_append(&err, "campaign-slurm: error: over budget\r\n\nask us\n");
    assert_string_equal(err.message, "refused (over budget; ask us)");
}

static void keeps_the_end_of_a_long_text(void **state)
{
    (void)state;
    AUTO_TEXT struct text output = {0};
    for (int i = 0; i < 1000; i++)
        text_printf(&output, "line %d\n", i);
    struct error err = {.message = "refused"};
    remarks_append(&err, text_string(&output));
    assert_true(string_starts(err.message, "refused (..."));
    assert_non_null(strstr(err.message, "line 999)"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joins_lines_without_their_labels),
        cmocka_unit_test(keeps_the_end_of_a_long_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
