/* written.h - which part of each result file a run wrote. */
#pragma once

#include "reading/criteria.h"

/* To be called right before the run. Gives an entry for each metric. */
struct outfile *written_note(const struct criteria *criteria, const char *directory,
                             struct arena *arena);
/* The caller closes the parts. */
struct result_texts written_open(const struct criteria *criteria, const struct outfile *before,
                                 const char *directory, struct arena *arena);
