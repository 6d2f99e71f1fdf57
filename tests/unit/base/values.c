#include "unit.h"

#include "campaign/json.h"
#include "campaign/text.h"
#include "campaign/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void durations_are_read_whole(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double seconds;
    } cases[] = {
        {"90", 90},     {"1.5s", 1.5},      {"250ms", 0.25}, {"10 min", 600}, {"1h30m", 5400},
        {"10:00", 600}, {"01:30:00", 5400}, {"7d", 604800},  {"", -1},        {"-1s", -1},
        {"1h30", -1},   {"10x", -1},        {"1,5s", -1},    {"1:2:3:4", -1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double seconds = 0;
        assert_float_equal(parse_duration(cases[i].text, &seconds) ? seconds : -1, cases[i].seconds,
                           0);
    }
}

static void json_is_strict_and_finite(void **state)
{
    (void)state;
    static const char *const wrong[] = {"", "12", "null", "{\"a\":1", "{\"a\":1,}", "{} x"};
    struct error err;
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_null(json_parse(wrong[i], strlen(wrong[i]), &err));
    AUTO_JSON json_object *object = json_parse("{\"a\":\"12\"}\n", 11, &err);
    assert_int_equal(field_int(object, "a", -1), -1);
    put_number(object, "a", 0.1);
    put_number(object, "b", NAN);
    assert_string_equal(json_dump(object), "{\"a\":0.1,\"b\":null}");
}

static void what_is_not_utf8_is_replaced(void **state)
{
    (void)state;
    static const char bytes[] = "\xc3\xa9|\xe9|\0|\xc0\xaf|\xed\xa0\x80|\xe2\x82";
    AUTO_TEXT struct text text = {0};
    text_append_utf8(&text, bytes, sizeof bytes - 1);
    assert_string_equal(text.data, "é|\ufffd|\ufffd|\ufffd\ufffd|\ufffd\ufffd\ufffd|\ufffd\ufffd");
}

static void numbers_print_as_they_read(void **state)
{
    (void)state;
    static const char *const numbers[] = {"0", "-0", "9", "10", "-1", "0.5", "9.5", "1e+15"};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        assert_string_equal(format_number(strtod(numbers[i], NULL)).text, numbers[i]);
}

static void lines_of_json_pass_through_unchanged(void **state)
{
    (void)state;
    const char *rest = "{\"a\":\"x\\ny\"}\n[1.50]";
    AUTO_FREE char *line = string_next_line(&rest);
    AUTO_JSON json_object *first = json_parse(line, strlen(line), &(struct error){0});
    assert_string_equal(field_text(first, "a"), "x\ny");
    AUTO_FREE char *second = string_next_line(&rest);
    put(first, "a", json_verbatim(second));
    assert_string_equal(json_dump(first), "{\"a\":[1.50]}");
    assert_null(string_next_line(&rest));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_print_as_they_read),
        cmocka_unit_test(lines_of_json_pass_through_unchanged),
        cmocka_unit_test(durations_are_read_whole),
        cmocka_unit_test(json_is_strict_and_finite),
        cmocka_unit_test(what_is_not_utf8_is_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
