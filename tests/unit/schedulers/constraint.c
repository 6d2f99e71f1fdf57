/* Slurm constraints, against one node's features. */
#include "unit.h"

#include "campaign/memory.h"
#include "schedulers/slurm/notation.h"

static void judges_a_node(void **state)
{
    (void)state;
    static const struct {
        const char *constraint;
        const char *features;
        bool admitted;
    } cases[] = {
        {NULL, NULL, true},
        {"ib", NULL, false},
        {"ib", "genoa,ib", true},
        {"ib", "ibm,lib", false},
        {"genoa&ib", "genoa,ib", true},
        {"genoa&ib", "genoa", false},
        {"genoa,ib", "genoa", false},
        {"rome|genoa", "genoa", true},
        {"a|b&c", "a", false},
        {"a|(b&c)", "a", true},
        {"[rack1|rack2]", "rack2", true},
        {"[rack1|rack2]", "rack3", false},
        /* Left to Slurm. */
        {"gpu*2", "cpu", true},
        {"[a*1&b*2]", "a", true},
        {"(a|b", "c", true},
        {"a&", "c", true},
        {"((((((((((a))))))))))", "c", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (constraint_admits(cases[i].constraint, cases[i].features) != cases[i].admitted)
            fail_msg("case %zu is judged wrongly", i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(judges_a_node)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
