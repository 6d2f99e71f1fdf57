/* answer.h - a plan as the daemon stores it, as a dry run shows it, and as a campaign file.
 * Configurations are appended to `lines`: see model/plan.h. */
#pragma once

#include "core/plan/plan.h"
#include "launch/preview.h"
#include "planner/intake.h"

/* It lacks the files and the pins. */
struct planned_campaign answer_for_storing(const struct plan *plan, const struct intake *intake,
                                           struct text *lines);
int answer_for_dry_run(const struct plan *plan, const struct intake *intake,
                       struct preview *preview, struct dry_run *answer, struct text *lines,
                       struct error *err);
/* Changes the definition where its relative paths started elsewhere. */
int answer_for_import(struct intake *intake, struct import_reply *answer, struct error *err);
