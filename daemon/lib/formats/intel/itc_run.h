/* itc_run.h - the run that a protocol's INFO lines describe. */
#pragma once

#include "campaign/table.h"
#include "formats/intel/draft.h"

/* Starts as {0}. The maps go from a rank, as text, to its host and to its seconds. */
struct traced_run {
    int64_t ranks;
    TABLE_OF(, const char *) hosts;
    TABLE_OF(, double) times;
    struct strings host_names;
};

void traced_run_free(struct traced_run *run);

/* `words` follow INFO. `unfinished` is whether the file ends within the line. */
int traced_run_note(struct traced_run *run, struct draft *draft, const struct strings *words,
                    bool unfinished, struct error *err);
/* Sets the sizes and the past result, or fails if the lines do not cover every rank. */
int traced_run_finish(const struct traced_run *run, struct draft *draft, struct error *err);
