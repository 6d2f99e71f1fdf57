/* digest.h - one profiled run: its ranks' recordings added up, and cut to a bounded size.
 * docs/job-files.md has the format. */
#pragma once

#include "core/profile/recording.h"

struct digest;

/* The digest and its result lie in the arena. The settings must last as long. */
struct digest *digest_create(struct arena *arena, const struct profile_settings *settings);
/* Ignores stacks that are malformed, and keeps nothing of the recording's memory. */
void digest_add(struct digest *digest, const struct recording *recording);
/* Ends the digest, of a run that had this many ranks. */
struct run_digest digest_finish(struct digest *digest, enum profile_tool tool, int ranks);

/* Lends the name of a built-in category, or of one in the `profile` settings. */
const char *category_of(const struct profile_settings *settings, const char *function,
                        const char *module);
/* Whose time it is when code of the first category is called by the second: the copies and system
 * calls that MPI makes are MPI's. `*settled` says that no further caller can change that. */
const char *category_within(const char *callee, const char *caller, bool *settled);
