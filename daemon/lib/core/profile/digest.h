/* digest.h - one profiled run: its ranks' recordings added up, and cut to a bounded size.
 * docs/job-files.md has the format. */
#pragma once

#include "core/profile/recording.h"

/* Bytes of JSON, so that storing a digest never holds up the daemon's loop. */
enum { LARGEST_PROFILE = 256 * 1024, LARGEST_STACKS = 256 * 1024 };
/* The frame that stands for the stacks that were too light to keep. */
#define OTHER_STACKS "[other stacks]"

struct digest;

/* `settings` are a spec's `profile`, and must outlive it. */
struct digest *digest_create(json_object *settings);
void digest_destroy(struct digest *digest);

/* Takes what recording_to_json gave, and ignores what is malformed in it. */
void digest_add(struct digest *digest, json_object *recording);

/* {"profile", "stacks", "counters"}, for a run that had this many ranks. Seconds are means over
 * the ranks that were profiled, and counters their sums. */
json_object *digest_finish(const struct digest *digest, const char *tool, int ranks);

/* Seconds to the microsecond, which keeps JSON short. */
double profile_round(double seconds);
