/* visit.h - one look at a submitted job's directory: write its control file and take its claim if
 * the step function says so, read its journal, and store what is new. */
#pragma once

#include "loop/driver.h"

void visit_begin(struct driver *driver);
