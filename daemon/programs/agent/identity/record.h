/* record.h - the identity of a run, as the journal has it: see docs/job-files.md. */
#pragma once

#include "agent/identity/watch.h"

/* Gives the watch the pinned sources of the spec's build. */
void record_sources(struct watch *watch, const struct spec *spec, char *const *environment);

/* Gives the watch the code that its earlier runs were seen to open. */
void record_recall_observed(struct watch *watch);

/* A program, script or library that only the watch or only its counted identity has, or NULL.
 * Where it lies does not matter, as that may be a directory of each job's own. */
const char *record_other_code(const struct watch *watch);

/* Lends the id for the run that has just ended, after journaling what is new. The first successful
 * run settles it. */
const char *record_identity(struct watch *watch, const struct spec *spec, bool succeeded,
                            struct journal *journal);
