/* launcher.h - choose the launcher that suits a program's MPI, and its arguments. */
#pragma once

#include "launch/launch.h"

/* Fills in the launcher and the MPI of a launch whose command and environment are known. It may
 * add to the launch's `additions`. */
int launcher_compose(json_object *spec, const struct bindings *bindings,
                     const struct launch_site *site, struct launch *launch, struct error *err);
