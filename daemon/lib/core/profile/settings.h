/* settings.h - what the keys under a spec's `profile` mean. */
#pragma once

#include "model/spec.h"

/* How many profiled runs a spec asks for. */
int profiled_runs(const struct spec *spec);

/* The seconds that "5s" or "20%" stands for in a run of this length. NAN for any other text. */
double profile_span(const char *text, double length);

/* `local_rank` counts within its node. */
bool profile_covers_rank(const struct profile_settings *settings, long rank, long local_rank);
/* Whether a run of this many ranks has one to profile; -1 if the list of ranks is wrong. */
int profile_covers_any_rank(const struct profile_settings *settings, int64_t ranks);
