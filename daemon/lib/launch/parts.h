/* parts.h - the parts of a launch's line: their programs, and the launcher that suits its MPI. */
#pragma once

#include "launch/launch.h"

/* Fills in the parts and the MPI of a launch whose paths and environment are known. It may add to
 * the launch's `additions`. */
int parts_compose(const struct spec *spec, const struct placeholders *placeholders,
                  const struct launch_site *site, struct launch *launch, struct error *err);
