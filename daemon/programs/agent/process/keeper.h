/* keeper.h - run a script that may leave a server or a monitor running on purpose.
 * A copy of the agent runs it and stays as the subreaper of what it leaves. So those processes,
 * however they detach, are never taken for the stragglers of a run. */
#pragma once

#include "agent/process/supervisor.h"

/* Returns the keeper's pid if the task left something, else 0. Later output goes to `rest`. */
pid_t keeper_run(struct supervisor *supervisor, const struct task *task, struct log *rest,
                 struct ending *ending);
/* Kills a keeper with all that it keeps. 0 is no keeper. */
int keeper_dismiss(struct supervisor *supervisor, pid_t keeper, struct error *err);
