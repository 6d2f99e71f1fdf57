/* verdict.h - read one stored run again, and give it its values and its outcome. */
#pragma once

#include "reader/remains.h"
#include "reader/trials.h"

/* How one configuration is read. */
struct reading {
    struct reading_plan plan;
    struct spec spec;
    bool varies; /* its patterns differ from run to run */
    struct criteria criteria;
    struct arena arena;
    struct trial_links trials;
};

/* What outlasts the runs. */
struct reader {
    struct job_logs logs;
    struct trials trials;
    struct text_map unread; /* by metric, why it has kept its stored value */
};

int reading_prepare(struct reading *reading, const struct reader_line *line, struct reader *reader,
                    struct error *err);
void reading_free(struct reading *reading);

/* Fails if a run that may count needs a text that is gone. */
int verdict_renew(struct reader *reader, struct reading *reading, struct reread_run *reread,
                  struct arena *arena, struct error *err);
