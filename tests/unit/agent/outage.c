#include "unit.h"

#include "agent/run/active_run.h"

#include <string.h>

static void only_slurms_own_faults_are_outages(void **state)
{
    (void)state;
    static const struct {
        const char *errors;
        enum outage outage;
    } cases[] = {
        {"", OUTAGE_NONE},
        {"srun: error: n1: task 0: Exited with exit code 1\n", OUTAGE_NONE},
        {"srun: error: n1: task 0: Out Of Memory\n", OUTAGE_NONE},
        {"srun: error: Unable to create step for job 7: More processors requested\n", OUTAGE_NONE},
        {"solver: Node failure on mesh 3\n", OUTAGE_NONE},
        {"srun: error: Unable to confirm allocation for job 7: Socket timed out", OUTAGE_PASSING},
        {"srun: error: Unable to create step for job 7: Unable to contact slurm controller\n",
         OUTAGE_PASSING},
        {"srun: error: Unable to confirm allocation for job 7: Invalid job id\n",
         OUTAGE_ALLOCATION},
        {"srun: error: n1: task 0: Killed\nsrun: error: Node failure on n2\n", OUTAGE_ALLOCATION},
        {"srun: error: Task launch for StepId=7.1 failed on node n2: no route\n",
         OUTAGE_ALLOCATION},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error cause = {0};
        assert_int_equal(outage_find(scheduler_find("slurm"), cases[i].errors, &cause),
                         cases[i].outage);
        assert_null(strchr(cause.message, '\n'));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_slurms_own_faults_are_outages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
