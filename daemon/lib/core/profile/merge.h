/* merge.h - a configuration's profiled runs as one profile, whose texts are those of the runs. */
#pragma once

#include "campaign/text.h"
#include "model/profile_replies.h"

/* Fills in all but the description of the configuration, with medians and ranges. */
void profile_merge(struct arena *arena, struct run_profile_list runs,
                   struct profile_functions *merged);
/* The same with means. */
void profile_merge_stacks(struct arena *arena, struct run_stacks_list runs,
                          struct profile_stacks *merged);

/* Keeps the functions that the `filter` and `function_threshold` of the settings choose. */
void profile_filter(struct profile_cost_list *functions, const struct profile_settings *settings);

/* Appends the stacks as flame-graph tools read them, in microseconds. `root` may be NULL. */
void profile_fold(const struct profile_stacks *merged, const char *root, struct text *lines);

/* Where one merged profile spends more than another. Seconds are those of all ranks together, and
 * functions are matched by name, as two builds may name their modules apart. */
struct profile_diff *profile_difference(struct arena *arena, const struct profile_functions *before,
                                        const struct profile_functions *after);
/* `work` is how many times the reference's work `scaled` does: 1 in strong scaling. */
struct profile_scaling *profile_loss(struct arena *arena, const struct profile_functions *reference,
                                     const struct profile_functions *scaled, double work);
