/* launch.h - write a planned job's files and hand it to its scheduler.
 * The job's row and key are committed before the scheduler hears of it, so a crash or a lost
 * reply leaves a job to look up by its key. A job that may have been accepted is never sent
 * again: it is found, or its claim is taken and its work goes to a new one. */
#pragma once

#include "loop/driver.h"

void launch_begin(struct driver *driver);
