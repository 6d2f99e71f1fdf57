/* lint.h - warn of what a definition allows but its author is unlikely to mean. */
#pragma once

#include "core/plan/plan.h"

void lint_plan(struct plan *plan);
