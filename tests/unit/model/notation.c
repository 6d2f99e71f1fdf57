/* notation.c - units and digits. */
#include "model/notation.h"
#include "campaign/json.h"
#include "unit.h"

#include <math.h>

static json_object *vectors;

static double number_at(json_object *row, size_t index)
{
    return list_item(row, index) ? json_object_get_double(list_item(row, index)) : NAN;
}

static struct estimate estimate_of(json_object *row)
{
    return (struct estimate){number_at(row, 0), number_at(row, 1), number_at(row, 2)};
}

static json_object *cases(const char *key)
{
    assert_true(list_length(field(vectors, key)) > 0);
    return field(vectors, key);
}

static void check_columns(const char *key,
                          struct notation (*choose)(const struct estimate *, size_t, const char *))
{
    for (size_t c = 0; c < list_length(cases(key)); c++) {
        json_object *column = list_item(cases(key), c);
        json_object *rows = field(column, "rows");
        AUTO_FREE struct estimate *all = xcalloc(list_length(rows), sizeof *all);
        for (size_t i = 0; i < list_length(rows); i++)
            all[i] = estimate_of(list_item(rows, i));
        struct notation shared = choose(all, list_length(rows), field_text(column, "unit"));
        for (size_t i = 0; i < list_length(rows); i++) {
            AUTO_FREE char *value = notation_value(notation_in(shared, all[i]), all[i].value);
            AUTO_FREE char *interval = notation_interval(notation_in(shared, all[i]), all[i]);
            AUTO_FREE char *cell = xformat("%s%s%s", value, *interval ? " " : "", interval);
            assert_string_equal(cell, list_text(list_item(rows, i), 3));
        }
    }
}

static struct notation for_speedups(const struct estimate *all, size_t count, const char *unit)
{
    (void)unit;
    return notation_for_ratios(all, count, 1, 2);
}

static void check_labels(const char *key, struct label (*format)(double))
{
    for (size_t i = 0; i < list_length(cases(key)); i++)
        assert_string_equal(format(number_at(list_item(cases(key), i), 0)).text,
                            list_text(list_item(cases(key), i), 1));
}

/* tests/browser/test_notation.py holds the page and the report to the same file. */
static void the_shared_vectors_are_written_as_they_stand(void **state)
{
    (void)state;
    vectors = json_object_from_file(TESTS_DIR "/notation-vectors.json");
    check_columns("columns", notation_for);
    check_columns("runs", notation_for_runs);
    check_columns("speedups", for_speedups);
    check_labels("percents", format_percent);
    check_labels("core_hours", format_core_hours);
    check_labels("durations", format_duration);
    for (size_t i = 0; i < list_length(cases("changes")); i++) {
        AUTO_FREE char *change = format_change(estimate_of(list_item(cases("changes"), i)));
        assert_string_equal(change, list_text(list_item(cases("changes"), i), 3));
    }
    json_object_put(vectors);
}

static void what_is_unknown_or_endless_stays_short(void **state)
{
    (void)state;
    struct estimate endless = {1, 1, 1e200};
    AUTO_FREE char *interval = notation_interval(notation_for(&endless, 1, NULL), endless);
    AUTO_FREE char *unknown = format_quantity(NAN, "s");
    assert_string_equal(interval, "[1.00, 1e+200]");
    assert_string_equal(unknown, "");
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shared_vectors_are_written_as_they_stand),
        cmocka_unit_test(the_ends_of_an_interval_always_differ),
        cmocka_unit_test(what_is_unknown_or_endless_stays_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
