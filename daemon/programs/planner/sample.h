/* sample.h - try a plan's metrics and `expect` on a sample of output, which stands for stdout,
 * stderr and every result file. */
#pragma once

#include "core/plan/plan.h"

/* Adds nothing if the submission has no sample. */
int sample_read(const struct plan *plan, const struct submission *submission,
                struct sample_reading_list *readings, struct error *err);
