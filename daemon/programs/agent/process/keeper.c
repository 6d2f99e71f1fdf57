#include "agent/process/keeper.h"

#include "campaign/files.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void keep(struct supervisor *supervisor, const struct task *task, int report,
                           struct log *rest)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    supervisor->keepers.count = 0;
    supervisor_run_and_stay(supervisor, task, report, rest);
    _exit(0);
}

static bool await_report(struct supervisor *supervisor, pid_t keeper, int report,
                         struct ending *ending)
{
    do {
        if (supervisor->signal)
            kill(keeper, SIGTERM);
    } while (!supervisor_wait(supervisor, INFINITY, report));
    return read(report, ending, sizeof *ending) == (ssize_t)sizeof *ending;
}

pid_t keeper_run(struct supervisor *supervisor, const struct task *task, struct log *rest,
                 struct ending *ending)
{
    *ending = (struct ending){.kind = ENDED_UNSTARTED};
    int ends[2] = {-1, -1};
    pid_t keeper = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (keeper == 0)
        keep(supervisor, task, ends[1], rest);
    if (keeper < 0)
        error_errno(&ending->cause, "cannot start %s", task->spawn.path);
    AUTO_CLOSE int report = ends[0];
    close_variable(&ends[1]);
    if (keeper < 0)
        return 0;

    if (!await_report(supervisor, keeper, report, ending))
        *ending = (struct ending){.kind = ENDED_BY_ITSELF, .status = SIGKILL};
    log_refresh(task->output);
    log_refresh(task->errors);
    if (ending->stragglers) {
        pids_add(&supervisor->keepers, keeper);
        return keeper;
    }
    waitpid(keeper, NULL, 0);
    if (!ending->fatal && children_kill(&supervisor->keepers, &ending->cause) < 0)
        ending->fatal = true;
    return 0;
}

int keeper_dismiss(struct supervisor *supervisor, pid_t keeper, struct error *err)
{
    if (!keeper)
        return 0;
    pids_remove(&supervisor->keepers, keeper);
    return children_kill(&supervisor->keepers, err);
}
