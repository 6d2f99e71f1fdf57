/* nearest.h - the few lines of an output that come nearest to a pattern that has not matched. Of a
 * long text only both ends are looked at, so time and memory are bounded. */
#pragma once

#include "model/misses.h"
#include "reading/criteria.h"

enum { NEAREST_LINES = 3, NEAREST_END_BYTES = 8 << 20 };

/* Whether a metric has found nothing in a stream, so that it may be in a file. */
bool misreading_lacks_in_stream(const struct misreading *misreading);

/* The lines are of the text that it was sought in, unless a stream suits it better or, for a
 * missing file, another file. There are none for an expression. The misreading's text must still be
 * open. */
struct clues nearest_lines(const struct misreading *misreading, const struct run_evidence *evidence,
                           struct arena *arena);
