/* doubling.c - a goal that doubles the threads for as long as that pays. It stands in for `best`.
 */
#include "core/goals/goal.h"
#include "model/common.h"

#include <stdlib.h>

static struct next_stage next_size(const struct goal_terms *terms,
                                   const struct candidate *candidates, size_t count,
                                   struct arena *arena)
{
    (void)terms;
    struct next_stage stage = {0};
    const struct candidate *last = &candidates[count - 1];
    if (last->failed || (count > 1 && last->runs.values[0] > 0.75 * last[-1].runs.values[0]))
        return stage;
    long threads = strtol(text_named(last->values, "threads"), NULL, 10);
    *APPEND(arena, &stage.additions) =
        (struct addition){"threads", arena_format(arena, "%ld", 2 * threads)};
    return stage;
}

__attribute__((constructor)) static void install(void)
{
    static const struct goal doubling = {.adds = true, .next = next_size};
    goals[GOAL_BEST] = &doubling;
}
