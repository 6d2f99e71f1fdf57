/* notation.c - units and digits. */
#include "model/notation.h"
#include "campaign/memory.h"
#include "unit.h"

#include <math.h>

static void values_get_readable_units(void **state)
{
    static const struct {
        struct estimate estimate;
        const char *unit;
        const char *value;
        const char *interval;
    } cases[] = {
        {{0.65, 0.64, 0.66}, "s", "650 ms", "[640, 660]"},
        {{12.3456, 12.1, 12.9}, "s", "12.3 s", "[12.1, 12.9]"},
        {{1.00002, 1.00001, 1.00004}, "s", "1.00002 s", "[1.00001, 1.00004]"},
        {{4.2e-5, NAN, NAN}, "s", "42.0 us", ""},
        {{7200, 7200, 7200}, "s", "7200 s", "[7200, 7200]"},
        {{0, 0, 0}, "s", "0 s", "[0, 0]"},
        {{512, NAN, NAN}, "B", "512 B", ""},
        {{3 * 0x1p29, 0x1p30, 0x1p31}, "B", "1.50 GiB", "[1.00, 2.00]"},
        {{1234.5, 1230.2, 1239.9}, "MFlop/s", "1234 MFlop/s", "[1230, 1240]"},
        {{2.5e10, 2.4e10, 2.6e10}, NULL, "25.0e9", "[24.0e9, 26.0e9]"},
        {{3e-7, NAN, NAN}, "J", "300e-9 J", ""},
        {{-0.5, -0.6, -0.4}, NULL, "-0.500", "[-0.600, -0.400]"},
        {{1, 1, 1e200}, NULL, "1.00", "[1.00, 1e+200]"},
        {{NAN, NAN, NAN}, "s", "", ""},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct notation notation = notation_for(&cases[i].estimate, 1, cases[i].unit);
        AUTO_FREE char *value = notation_value(notation, cases[i].estimate.value);
        AUTO_FREE char *interval = notation_interval(notation, cases[i].estimate);
        assert_string_equal(value, cases[i].value);
        assert_string_equal(interval, cases[i].interval);
    }
}

static void the_ends_of_an_interval_always_differ(void **state)
{
    (void)state;
    for (int step = 0; step < 400; step++) {
        double low = 1e-8 * pow(1.13, step);
        for (int place = 1; place <= 8; place++) {
            struct estimate estimate = {low, low, low * (1 + pow(10, -place))};
            struct notation notation = notation_for(&estimate, 1, step % 2 ? "s" : "op/s");
            assert_string_not_equal(notation_digits(notation, estimate.low).text,
                                    notation_digits(notation, estimate.high).text);
        }
    }
}

static void a_column_shares_its_unit_unless_it_spans_too_much(void **state)
{
    const struct estimate column[] = {{2, NAN, NAN}, {0.25, NAN, NAN}, {1e-4, NAN, NAN}};
    (void)state;
    AUTO_FREE char *smaller = notation_value(notation_for(column, 2, "s"), 0.25);
    assert_string_equal(smaller, "0.250 s");
    assert_string_equal(notation_in(notation_for(column, 2, "s"), column[1]).unit, "s");
    assert_string_equal(notation_in(notation_for(column, 3, "s"), column[1]).unit, "ms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_get_readable_units),
        cmocka_unit_test(the_ends_of_an_interval_always_differ),
        cmocka_unit_test(a_column_shares_its_unit_unless_it_spans_too_much),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
