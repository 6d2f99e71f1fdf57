/* compare.h - where one merged profile spends more than another. Seconds are those of all ranks
 * together, and functions are matched by name, as two builds may name their modules apart. */
#pragma once

#include "campaign/json.h"

/* Adds `total`, `categories` and `functions` to `entry`, largest change first. */
void profile_difference(json_object *before, json_object *after, json_object *entry);

/* The same for what `scaled` loses against `reference`, worst first, with `cpu_efficiency` and
 * `unsampled`. `work` is how many times the reference's work it does: 1 in strong scaling. */
void profile_loss(json_object *reference, json_object *scaled, double work, json_object *entry);
