/* translation.h - the answer to an import: a campaign file to save in the current directory. */
#pragma once

#include "planner/intake.h"

/* Changes the definition where its relative paths started elsewhere. NULL on failure. */
json_object *answer_for_import(struct intake *intake, json_object *warnings, struct error *err);
