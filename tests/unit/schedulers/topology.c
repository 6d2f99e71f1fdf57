/* Counting cores, in a copy of the kernel's description of the CPUs. */
#include "unit.h"

#include "campaign/files.h"
#include "schedulers/local/topology.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static void threads_of_one_core_count_once(void **state)
{
    (void)state;
    struct error err;
    struct topology topology;
    cpu_set_t allowed;
    char directory[] = "/tmp/campaign-topology-XXXXXX";
    assert_non_null(mkdtemp(directory));
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);

    assert_int_equal(topology_read(directory, &topology, &err), 0);
    assert_int_equal(topology.cores, CPU_COUNT(&allowed));

    static const char siblings[] = "0-1023\n";
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        AUTO_FREE char *folder = xformat("%s/cpu%d/topology", directory, cpu);
        AUTO_FREE char *path = path_join(folder, "thread_siblings_list");
        assert_int_equal(directory_create(folder, &err), 0);
        assert_int_equal(file_replace(path, siblings, strlen(siblings), 0600, &err), 0);
    }
    assert_int_equal(topology_read(directory, &topology, &err), 0);
    assert_int_equal(directory_remove(directory, &err), 0);
    assert_int_equal(topology.cores, 1);
    assert_int_equal(topology.cpus, CPU_COUNT(&allowed));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_of_one_core_count_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
