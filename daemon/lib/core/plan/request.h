/* request.h - what configurations ask of the scheduler, and which of them can share a job. */
#pragma once

#include "core/plan/plan.h"

/* Sets the configuration's request. Its spec is complete. */
int request_build(const struct plan *plan, struct configuration *configuration,
                  struct key_scope *scope, struct error *err);

/* Gives each member of a series the sizes of its largest, and warns of what that costs. */
int requests_pack(struct plan *plan, struct error *err);

/* Gives configurations that can share a job one group, and its `cores`, and the settings the
 * groups' requests. */
void requests_group(struct plan *plan);
