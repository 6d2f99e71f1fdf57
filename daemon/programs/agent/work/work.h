/* work.h - the course of a job: from its claim, through its builds and its rounds, to the `end` in
 * its journal. */
#pragma once

#include "agent/job/job.h"

/* `campaign-agent job [--detach] DIRECTORY`. Returns the exit status. */
int work_main(const char *directory, bool detach);

/* Does the builds that the plan gives to this job, all before its first run, and sets `*any` if it
 * began one. Returns END_NONE if the runs may follow. */
enum end_reason builds_run(struct job *job, bool *any);
/* A `fresh` job has spent its time on nothing else. */
enum end_reason rounds_run(struct job *job, bool fresh);
