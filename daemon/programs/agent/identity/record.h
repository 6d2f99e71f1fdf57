/* record.h - the identity of a run, as the journal has it: see docs/job-files.md. */
#pragma once

#include "agent/identity/watch.h"

/* The pinned sources of the spec's build, as a list for an identity. */
json_object *record_sources(struct ledger *ledger, json_object *spec, char *const *environment);

/* Gives the watch the code that its earlier runs were seen to open. */
void record_recall_observed(struct watch *watch);

/* A program, script or library that only the watch or only its counted identity has, or NULL.
 * Where it lies does not matter, as that may be a directory of each job's own. The caller frees it.
 */
char *record_other_code(const struct watch *watch);

/* Adds `identity` to the event of the run that has just ended, after journaling what is new. The
 * first successful run settles it. */
void record_identity(struct watch *watch, json_object *spec, bool succeeded,
                     struct journal *journal, json_object *event);
