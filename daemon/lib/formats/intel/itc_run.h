/* itc_run.h - the run that a protocol's INFO lines describe. */
#pragma once

#include "campaign/table.h"
#include "formats/intel/draft.h"

/* Starts as {0}. The maps go from a rank, as text, to its host and to its seconds. */
struct traced_run {
    int64_t ranks;
    TABLE_OF(, const char *) hosts;
    TABLE_OF(, double) times;
};

/* `words` follow INFO, and are kept. `unfinished` is whether the file ends within the line. */
int traced_run_note(struct traced_run *run, struct draft *draft, struct split_words words,
                    bool unfinished);
/* Sets the sizes and the past result, or fails if the lines do not cover every rank. */
int traced_run_finish(const struct traced_run *run, struct draft *draft);
