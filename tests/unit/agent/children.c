#include "unit.h"

#include "agent/process/children.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void a_killed_child_is_dying_until_it_is_reaped(void **state)
{
    (void)state;
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        for (;;)
            pause();
    bool before = is_dying(child);
    kill(child, SIGKILL);
    assert_false(before);
    assert_true(is_dying(child));
    siginfo_t ended;
    assert_int_equal(waitid(P_PID, (id_t)child, &ended, WEXITED | WNOWAIT), 0);
    assert_true(is_dying(child));
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_false(is_dying(child));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_child_is_dying_until_it_is_reaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
