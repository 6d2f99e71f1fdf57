/* vtune_profile.h - how VTune was asked to collect, as the keys under `profile`. */
#pragma once

#include "formats/intel/bag.h"

/* Adds to profile.args what differs from the defaults. */
void vtune_read_options(struct draft *draft, const struct bag *workload);

/* Each sets profile.analysis, and adds its knobs to profile.args. */
void vtune_read_project_analysis(struct draft *draft, const struct bag *settings,
                                 const char *connection);
/* `result` is the directory that the workload's file is in, or NULL. */
void vtune_read_result_analysis(struct draft *draft, const struct bag *workload,
                                const char *result);
