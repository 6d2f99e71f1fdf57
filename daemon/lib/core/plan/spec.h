/* spec.h - resolve one point of a sweep into its spec and its rule. */
#pragma once

#include "core/plan/plan.h"

/* `automatic_launcher` is the kind that `auto` means in this campaign. */
int spec_build(struct plan *plan, struct configuration *configuration,
               const char *automatic_launcher, struct error *err);
