#include "agent/ranks/roll.h"

#include "campaign/process.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

void roll_add_start(struct roll *roll, json_object *entry, const char *node)
{
    roll->ranks = xgrow(roll->ranks, roll->count, sizeof *roll->ranks);
    roll->ranks[roll->count++] = (struct rank_fate){.node = node,
                                                    .launch = (int)field_int(entry, "launch", 0),
                                                    .process = (int)field_int(entry, "process", 0),
                                                    .number = (int)field_int(entry, "rank", 0),
                                                    .size = (int)field_int(entry, "size", 0)};
}

void roll_add_end(struct roll *roll, json_object *entry, const char *node)
{
    int64_t process = field_int(entry, "process", 0);
    for (size_t i = roll->count; i-- && roll->ranks[i].node == node;) {
        struct rank_fate *rank = &roll->ranks[i];
        /* In containers of their own, all may have the same process id. */
        if (rank->ended || rank->process != process || rank->number != field_int(entry, "rank", 0))
            continue;
        rank->ended = true;
        rank->status = (int)field_int(entry, "status", 0);
        rank->signalled = field_bool(entry, "signalled");
        rank->end = field_number(entry, "at");
        rank->start = rank->end - field_number(entry, "time");
        return;
    }
}

void roll_free(struct roll *roll)
{
    free(roll->ranks);
    *roll = (struct roll){0};
}

/* ---- Counting ---- */

/* The ranks of one launch. */
struct world {
    int launch, size, started, ended;
    double start, end;
};

static size_t gather_worlds(const struct roll *roll, struct world **worlds)
{
    size_t count = 0;
    for (size_t i = 0; i < roll->count; i++) {
        const struct rank_fate *rank = &roll->ranks[i];
        size_t at = 0;
        while (at < count && (*worlds)[at].launch != rank->launch)
            at++;
        if (at == count) {
            *worlds = xgrow(*worlds, count++, sizeof **worlds);
            (*worlds)[at] = (struct world){.launch = rank->launch, .start = INFINITY};
        }
        struct world *world = &(*worlds)[at];
        world->size = rank->size > world->size ? rank->size : world->size;
        world->started++;
        world->ended += rank->ended;
        world->start = rank->ended ? fmin(world->start, rank->start) : world->start;
        world->end = fmax(world->end, rank->end);
    }
    return count;
}

static int ranks_in(const struct world *world)
{
    return world->size > world->started ? world->size : world->started;
}

struct headcount roll_count(const struct roll *roll)
{
    AUTO_FREE struct world *worlds = NULL;
    size_t count = gather_worlds(roll, &worlds);
    struct headcount result = {.confirmed = count > 0, .complete = count > 0};
    for (size_t i = 0; i < count; i++) {
        /* The middle, as the nodes' clocks differ a little. */
        double moment = (worlds[i].start + worlds[i].end) / 2;
        int ranks = 0;
        for (size_t j = 0; j < count; j++)
            if (j == i || (worlds[j].start < moment && moment < worlds[j].end))
                ranks += ranks_in(&worlds[j]);
        result.ranks = ranks > result.ranks ? ranks : result.ranks;
        result.confirmed &= worlds[i].size > 0;
        result.complete &= worlds[i].ended == ranks_in(&worlds[i]);
    }
    return result;
}

/* ---- Blaming ---- */

static bool has_failed(const struct rank_fate *rank)
{
    return rank->status && !(WIFSIGNALED(rank->status) && WTERMSIG(rank->status) == SIGPIPE);
}

const struct rank_fate *roll_culprit(const struct roll *roll, bool launcher_failed)
{
    const struct rank_fate *first = NULL;
    const struct rank_fate *vanished = NULL;
    const struct rank_fate *signalled = NULL;
    size_t vanished_count = 0;
    for (size_t i = 0; i < roll->count; i++) {
        const struct rank_fate *rank = &roll->ranks[i];
        if (!rank->ended && !vanished_count++)
            vanished = rank;
        const struct rank_fate **slot = rank->signalled ? &signalled : &first;
        if (has_failed(rank) && (!*slot || rank->end < (*slot)->end))
            *slot = rank;
    }
    if (first)
        return first;
    if (launcher_failed)
        return vanished_count == 1 ? vanished : NULL;
    return vanished ? vanished : signalled;
}

/* Under a launcher that numbers no ranks, they count in the order of their starts. */
static int number_of(const struct roll *roll, const struct rank_fate *rank)
{
    int number = rank->number;
    for (const struct rank_fate *other = roll->ranks; other < rank; other++)
        number += other->launch == rank->launch && other->number == rank->number;
    return number;
}

char *roll_describe(const struct roll *roll, const struct rank_fate *rank)
{
    /* The wrapper outlives every other signal. */
    AUTO_FREE char *status = process_describe_status(rank->ended ? rank->status : SIGKILL);
    return xformat(rank->ended ? "rank %d on %s failed with %s"
                               : "rank %d on %s vanished with its wrapper, by %s or with its node",
                   number_of(roll, rank), rank->node, status);
}
