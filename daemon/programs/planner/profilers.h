/* profilers.h - check a plan's profilers as far as this machine can tell. Each job checks again. */
#pragma once

#include "core/plan/plan.h"

/* `environment` is the job's. */
int profilers_check(struct plan *plan, char *const *environment, struct error *err);
