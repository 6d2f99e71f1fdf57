#include "unit.h"

#include "core/definition/sizes.h"

#include <string.h>

static const struct placement cluster = {
    .site = {"main", .nodes = 4, .cores_per_node = 16, .cpus_per_node = 16}};
static const struct placement machine = {
    .site = {.nodes = 1, .cores_per_node = 2, .cpus_per_node = 2}};
static const struct placement crowded = {
    .site = {.nodes = 1, .cores_per_node = 2, .cpus_per_node = 2}, .oversubscribe = true};

static void sizes_are_completed_or_refused(void **state)
{
    (void)state;
    /* nodes, ranks, ranks per node, threads, GPUs per rank */
    static const struct {
        const struct placement *placement;
        struct sizes given, complete;
        const char *error;
    } cases[] = {
        {&cluster, {0, 0, 0, 0, 0}, .complete = {1, 1, 1, 1, 0}},
        {&cluster, {4, 0, 0, 0, 0}, .complete = {4, 4, 1, 1, 0}},
        {&cluster, {0, 16, 0, 0, 0}, .complete = {1, 16, 16, 1, 0}},
        {&cluster, {0, 17, 0, 0, 0}, .complete = {2, 17, 9, 1, 0}},
        {&cluster, {0, 8, 0, 8, 0}, .complete = {4, 8, 2, 8, 0}},
        {&cluster, {0, 0, 4, 0, 0}, .complete = {1, 4, 4, 1, 0}},
        {&cluster, {2, 0, 4, 0, 0}, .complete = {2, 8, 4, 1, 0}},
        {&cluster, {2, 8, 0, 0, 0}, .complete = {2, 8, 4, 1, 0}},
        {&cluster, {0, 8, 4, 0, 0}, .complete = {2, 8, 4, 1, 0}},
        {&cluster, {0, 1, 4, 0, 0}, .complete = {1, 1, 1, 1, 0}},
        {&cluster, {0, 4, 0, THREADS_AUTO, 0}, .complete = {1, 4, 4, 4, 0}},
        {&cluster, {2, 6, 0, THREADS_AUTO, 0}, .complete = {2, 6, 3, 5, 0}},
        {&cluster, {2, 7, 4, 0, 0}, .error = "is not ranks (7)"},
        {&cluster, {4, 2, 0, 0, 0}, .error = "less than nodes"},
        {&cluster, {5, 0, 0, 0, 0}, .error = "partition 'main' has 4"},
        {&cluster, {0, 65, 0, 0, 0}, .error = "needs 5 nodes"},
        {&cluster, {1, 2, 0, 9, 0}, .error = "18 cores"},
        {&cluster, {LARGEST_SIZE, 0, LARGEST_SIZE, 0, 0}, .error = "more than"},
        {&machine, {0, 2, 0, 0, 0}, .complete = {1, 2, 2, 1, 0}},
        {&machine, {0, 2, 0, 2, 0}, .error = "oversubscribe: true"},
        {&machine, {2, 0, 0, 0, 0}, .error = "hostfile"},
        {&crowded, {0, 8, 0, THREADS_AUTO, 0}, .complete = {1, 8, 8, 1, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sizes sizes = cases[i].given;
        struct error err = {0};
        bool fine = sizes_complete(&sizes, cases[i].placement, &err) == 0 &&
                    sizes_check_fit(sizes, cases[i].placement, &err) == 0;
        assert_int_equal(fine, cases[i].error == NULL);
        if (!cases[i].error)
            assert_memory_equal(&sizes, &cases[i].complete, sizeof sizes);
        else
            assert_non_null(strstr(err.message, cases[i].error));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sizes_are_completed_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
