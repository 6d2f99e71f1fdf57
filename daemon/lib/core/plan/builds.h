/* builds.h - find which configurations can share a build. */
#pragma once

#include "core/plan/plan.h"

/* Gives the configuration its build's number, and the placeholder build_dir. `known` is a map, at
 * first empty, of the builds so far. */
int builds_assign(struct plan *plan, struct configuration *configuration, json_object *known,
                  struct error *err);

/* Its log is this path and ".log". The caller frees it. */
char *build_directory(const char *campaign_directory, int build);
