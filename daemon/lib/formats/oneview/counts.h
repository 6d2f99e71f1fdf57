/* counts.h - the sizes of a run. What the launcher says is what ran; the keys only fill its tags,
 * and stand in for the allocation that a bare srun relied on. */
#pragma once

#include "core/syntax/launcher_line.h"
#include "formats/oneview/translation.h"

/* Makes the count tags stand for the numbers in the settings. */
void counts_tag(struct run *run);

/* Writes the run's `parameters`, and makes the tags that agree with them stand for placeholders.
 * `line` is NULL without a launcher. Returns whether the parameters say all that it does. */
bool counts_translate(struct run *run, const struct launcher_line *line);
