/* presets.h - find and read the files of presets. */
#pragma once

#include "model/presets.h"
#include "planner/intake.h"

/* The user's own and the installed ones, by name. One that is broken has its `error`. */
struct preset_catalogue presets_list(struct arena *arena);

/* Gives the intake its `effective` definition, and the preset's text among its `files`. A stored
 * definition keeps the text that it had, unless the question names the preset anew. */
int presets_apply(const struct planner_question *question, struct intake *intake,
                  struct error *err);

/* Adds a warning if the definition reads nothing of a program that a preset knows. */
void presets_suggest(struct intake *intake);
