/* referee.h - carry on a comparison or a race that lies wholly within this job. */
#pragma once

#include "agent/job/job.h"

/* If the stage is complete, opens and journals the next, if there is one. */
void referee_next_stage(struct job *job);
