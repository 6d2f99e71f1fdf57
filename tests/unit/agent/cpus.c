#include "unit.h"

#include "agent/ranks/placement.h"

#include <sched.h>

static void overload_is_more_threads_than_cpus_in_any_mask(void **state)
{
    (void)state;
    static const struct {
        char *masks[4];
        int threads;
        const char *overloaded;
        int ranks;
    } cases[] = {
        {{"0", "1"}, 1, NULL, 0},
        {{"0-1,64-65", "2-3,66-67"}, 4, NULL, 0},
        {{"0-3", "0-3"}, 2, NULL, 0},
        {{"2000-2001"}, 2, NULL, 0},
        {{"0", "1"}, 2, "0", 1},
        {{"1", "0", "0"}, 1, "0", 2},
        {{"0-3", "0-3", "0-3"}, 2, "0-3", 3},
        {{"0", "1", "0-1"}, 1, "0-1", 3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_STRINGS struct strings masks = {0};
        strings_add_all(&masks, cases[i].masks);
        int ranks = 0;
        const char *mask = cpus_overloaded(&masks, cases[i].threads, &ranks);
        assert_true(string_equals(mask, cases[i].overloaded));
        assert_int_equal(mask ? ranks : 0, cases[i].ranks);
    }
}

static void our_own_mask_reads_back(void **state)
{
    (void)state;
    cpu_set_t own;
    assert_int_equal(sched_getaffinity(0, sizeof own, &own), 0);
    AUTO_FREE char *mask = cpus_allowed();
    assert_int_equal(cpus_count(mask), CPU_COUNT(&own));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overload_is_more_threads_than_cpus_in_any_mask),
        cmocka_unit_test(our_own_mask_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
