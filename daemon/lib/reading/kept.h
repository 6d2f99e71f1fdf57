/* kept.h - the evidence of a run, as its record has it. */
#pragma once

#include "model/run.h"
#include "reading/criteria.h"

/* `fd` is the job's log of result files. */
struct result_text kept_text_open(const struct kept_text *kept, int fd, struct arena *arena);
/* Those of the command or, if `late`, of `after_each`, which are read second. */
struct result_texts kept_open(struct kept_text_list files, int fd, bool late, struct arena *arena);

/* The exit status to judge the run by: one that is not accepted, if it had several. */
int kept_status(const struct expect *expect, const struct run_details *details);
/* The ranks that each program of the run had to work with, or 0 if that is unknown. */
int kept_launched(const struct spec *spec, const struct run_details *details);
