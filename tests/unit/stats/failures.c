/* Whether runs fail more often than the base's did. */
#include "vectors.h"

#include "campaign/memory.h"
#include "stats/reproduction.h"

static void more_failures_than_the_base_had_are_a_regression(void **state)
{
    (void)state;
    static const struct {
        struct failure_pair pair;
        bool exceeds;
    } cases[] = {
        {{{7, 0}, {7, 1}}, true},   {{{7, 0}, {31, 1}}, true},  {{{7, 1}, {7, 2}}, true},
        {{{7, 3}, {11, 6}}, true},  {{{7, 3}, {11, 5}}, false}, {{{7, 14}, {7, 14}}, false},
        {{{31, 2}, {7, 1}}, false}, {{{7, 14}, {7, 0}}, false}, {{{0, 3}, {7, 4}}, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(failures_exceed(cases[i].pair), cases[i].exceeds);
}

static void the_chance_of_an_uneven_split_is_exact(void **state)
{
    (void)state;
    /* All 4 fall on one side in 7 * 8 * 9 * 10 of 14 * 15 * 16 * 17 orders. */
    assert_close(failures_p((struct failure_pair){{7, 0}, {7, 4}}), 5040.0 / 57120 / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_failures_than_the_base_had_are_a_regression),
        cmocka_unit_test(the_chance_of_an_uneven_split_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
