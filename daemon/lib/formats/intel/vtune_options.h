/* vtune_options.h - a VTune collection's settings, as the options of its command line. */
#pragma once

#include "formats/intel/bag.h"
#include "formats/intel/draft.h"

/* Adds to profile.args what differs from the defaults. */
void vtune_read_options(struct draft *draft, const struct bag *workload);
