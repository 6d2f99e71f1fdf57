#include "unit.h"

#include "reading/quantity.h"

#include <string.h>

#define WORD "=(\\S*)"
#define DIGITS "=([0-9.]+)"

static const struct number_case {
    const char *pattern, *text;
    double value, tick;
    const char *error;
} cases[] = {
    {WORD, "=12", 12, 1, NULL},
    {WORD, "=-0.250", -0.25, 0.001, NULL},
    {WORD, "=+.5", 0.5, 0.1, NULL},
    {WORD, "=12.", 12, 1, NULL},
    {WORD, "=1e3", 1000, 1000, NULL},
    {WORD, "=1.5D+03", 1500, 100, NULL},
    {WORD, "=1.5d3", 1500, 100, NULL},
    {WORD, "=3.14-114", 3.14e-114, 1e-116, NULL},
    {WORD, "=0.1+101", 1e100, 1e100, NULL},
    {"=(.*)", "=  7.5 ", 7.5, 0.1, NULL},
    {DIGITS, "=1.5D+03", 1500, 100, NULL},
    {DIGITS, "=3.14-114 s", 3.14e-114, 1e-116, NULL},
    {"=(\\d+)", "=12.75", 12.75, 0.01, NULL},
    {DIGITS, "=1.5s", 1.5, 0.1, NULL},
    {DIGITS, "=5d3h", 5, 1, NULL},
    {DIGITS, "=10-100", 10, 1, NULL},
    {DIGITS, "=12, then", 12, 1, NULL},
    {DIGITS, "=0.5,2.5", 0.5, 0.1, NULL},
    {"=(\\d+),", "=8,1024", 8, 1, NULL},
    {"\\.+(\\d\\S+)", "Time....1.5", 1.5, 0.1, NULL},
    {"run-(\\d+)", "run-3", 3, 1, NULL},
    {WORD, "=****", .error = "'****' is not a number"},
    {WORD, "=NaN", .error = "'NaN' is not"},
    {WORD, "=-Infinity", .error = "'-Infinity' is not"},
    {WORD, "=0x10", .error = "'0x10' is not"},
    {WORD, "=1.5s", .error = "'1.5s' is not"},
    {WORD, "=", .error = "'' is not"},
    {WORD, "=.", .error = "'.' is not"},
    {WORD, "=1e999", .error = "too large"},
    {WORD, "=1,234", .error = "'1,234' is ambiguous"},
    {DIGITS, "=1,234", .error = "'1,234' is ambiguous"},
    {DIGITS, "=1,5", .error = "'1,5' is ambiguous"},
    {DIGITS, "=1,234.5", .error = "ambiguous"},
    {DIGITS, "=1.234,5", .error = "ambiguous"},
    {"=(\\d+\\.\\d+)", "=1.2.3", .error = "'1.2.3' is not"},
    {"([0-9.]+) s", "1,234 s", .error = "'1,234' is ambiguous"},
    {"([0-9.]+) s", "1.5D+03 s", .error = "'1.5D+03' is more than"},
    {"(\\d+) s", "0.25 s", .error = "'0.25' is more than"},
    {".*(\\d+)", "took 123", .error = "'123' is more than"},
};

static void check(const struct number_case *number)
{
    struct error err = {0};
    struct pattern *pattern = pattern_compile(number->pattern, &err);
    size_t length = strlen(number->text);
    size_t offset = 0;
    struct pattern_match match;
    assert_int_equal(pattern_next(pattern, number->text, length, &offset, &match, &err), 1);
    pattern_destroy(pattern);
    struct printed_number reading = {0};
    int outcome = number_read(number->text, length, match, number_comma_separates(number->pattern),
                              &reading, &err);
    if (number->error
            ? outcome == 0 || !strstr(err.message, number->error)
            : outcome < 0 || reading.value != number->value || reading.tick != number->tick)
        fail_msg("%s gave %g, tick %g: %s", number->text, reading.value, reading.tick, err.message);
}

static void numbers_are_read_whole_or_refused(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check(&cases[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_are_read_whole_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
