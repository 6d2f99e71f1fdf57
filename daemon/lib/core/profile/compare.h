/* compare.h - where one merged profile spends more than another. Seconds are those of all ranks
 * together, and functions are matched by name, as two builds may name their modules apart. */
#pragma once

#include "model/profile_replies.h"

struct profile_diff *profile_difference(struct arena *arena, const struct profile_functions *before,
                                        const struct profile_functions *after);

/* `work` is how many times the reference's work `scaled` does: 1 in strong scaling. */
struct profile_scaling *profile_loss(struct arena *arena, const struct profile_functions *reference,
                                     const struct profile_functions *scaled, double work);
