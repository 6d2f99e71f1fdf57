/* rerace.h - where a race stands once its runs have been given other values. */
#pragma once

#include "core/goals/goal.h"

/* Races again on the runs that the candidates have, and gives each the rule that follows. */
void rerace(const struct goal_terms *terms, struct candidate *candidates, size_t count);
