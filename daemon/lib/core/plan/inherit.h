/* inherit.h - what a job inherits of its submitter's environment. */
#pragma once

#include "campaign/text.h"
#include "model/common.h"

/* Turns the variables into NAME=VALUE, less those that describe the submitter's own job, rank or
 * service. The binding of the submitter's step, for one, would pin every rank to its cores. */
void inherit_environment(struct named_text_list variables, struct strings *environment);
