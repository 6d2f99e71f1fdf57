/* review.h - the look at a configuration's files around one run. */
#pragma once

#include "agent/identity/watch.h"

/* Before a run. If it returns false, plan again. */
bool review_holds(struct watch *watch);
/* Right before the run's first step. */
void review_begin(struct watch *watch);
/* What is opened from here on is not the command's doing. */
void review_end_of_command(struct watch *watch);
/* Learns which files the run has written, and which code it has opened. Fails if it may not have
 * measured what was submitted. */
int review_end(struct watch *watch, bool succeeded, struct error *err);
