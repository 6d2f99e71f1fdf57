/* merge.h - a configuration's profiled runs as one profile: see docs/openapi.json for the
 * fields.
 */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"

/* Adds to `entry` the medians and ranges of `runs`, a list of digests' `profile`. */
void profile_merge(json_object *runs, json_object *entry);

/* Keeps the functions that the `filter` and `function_threshold` of the settings choose. */
void profile_filter(json_object *entry, json_object *settings);

/* Adds `frames` and `stacks` to `entry`, with the means of `runs`, a list of digests' `stacks`. */
void profile_merge_stacks(json_object *runs, json_object *entry);

/* Appends such an entry's stacks as flame-graph tools read them, in microseconds. `root` may be
 * NULL. */
void profile_fold(json_object *entry, const char *root, struct text *lines);
