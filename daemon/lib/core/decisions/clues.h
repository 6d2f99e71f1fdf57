/* clues.h - tell which lines came nearest to a pattern. Each appends nothing if there are none. */
#pragma once

#include "campaign/text.h"
#include "model/misses.h"

/* Each on a line of its own, under a title. */
void clues_tell(struct text *text, const struct clues *clues);
/* Only the nearest, as a further clause of a warning, which is one line. */
void clues_mention(struct text *text, const struct clues *clues);
