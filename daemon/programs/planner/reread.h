/* reread.h - the planner's answer for `reread`: see model/reread.h. */
#pragma once

#include "campaign/text.h"
#include "model/plan.h"

/* Returns the first line, which the caller frees, and appends the others. NULL on failure. */
char *reread_answer(const struct planner_question *question, struct arena *arena,
                    struct text *lines, struct error *err);
