/* sharing.h - list each configuration's result files under all their names, for loop/locks.h. */
#pragma once

#include "core/plan/plan.h"

/* Gives the specs and the settings their `result_files`, and warns if the plan's own jobs will
 * wait for each other. Returns the files of them all, for the caller to release. */
json_object *sharing_list_files(struct plan *plan);
