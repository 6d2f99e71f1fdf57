#include "agent/ranks/records.h"

#include "agent/ranks/placement.h"
#include "agent/ranks/rank.h"
#include "campaign/files.h"
#include "campaign/process.h"

#include <dirent.h>
#include <math.h>
#include <sys/param.h>
#include <sys/wait.h>

/* Room for thousands of ranks a node. */
enum { MOST_NEW_BYTES = 1024 * 1024 };

/* ---- Reading ---- */

static void add_figures(struct rank_records *records, const struct rank_end *end)
{
    records->ranks++;
    records->usage.cpu_time += end->usage.cpu_time;
    records->usage.max_rss = fmax(records->usage.max_rss, end->usage.max_rss);
    records->usage.preemptions += end->usage.preemptions;
    records->usage.context_switches += end->usage.context_switches;
    records->usage.page_faults += end->usage.page_faults;
    records->longest_cpu_time = fmax(records->longest_cpu_time, end->usage.cpu_time);
    records->longest_time = fmax(records->longest_time, end->time);
    records->untimed |= end->untimed;
    /* A launcher that numbers no ranks makes each of them rank 0. */
    int place = end->head.rank;
    while (place >= 0 && place < MOST_MASKS_KEPT && records->masks[place])
        place++;
    if (place < 0 || place >= MOST_MASKS_KEPT)
        return;
    records->masks[place] = end->cpus;
    records->gpus[place] = end->gpus.devices;
}

static void add_end(struct rank_records *records, const struct rank_end *end, const char *node,
                    struct strings *taken_gpus)
{
    add_figures(records, end);
    AUTO_FREE char *shared =
        records->sharing ? NULL : gpus_take(taken_gpus, end->gpus.scope, end->gpus.devices);
    if (shared)
        records->sharing =
            arena_format(records->arena, "on %s, several ranks saw GPU %s", node, shared);
    for (size_t i = records->started.count; i-- && records->started.items[i].node == node;) {
        struct rank_fate *rank = &records->started.items[i];
        /* In containers of their own, all may have the same process id. */
        if (!rank->end && rank->start->head.process == end->head.process &&
            rank->start->head.rank == end->head.rank) {
            rank->end = end;
            return;
        }
    }
}

static void add_node(struct rank_records *records, const char *node, const struct strings *masks)
{
    *APPEND(records->arena, &records->nodes) = node;
    int threads = records->threads;
    int ranks = 0;
    const char *mask =
        threads && !records->crowding ? cpus_overloaded(masks, threads, &ranks) : NULL;
    if (!mask)
        return;
    int cpus = cpus_count(mask);
    records->crowding = arena_format(
        records->arena, "on %s, %d threads of %d rank%s had to share %d CPU%s (%s)", node,
        ranks * threads, ranks, ranks == 1 ? "" : "s", cpus, cpus == 1 ? "" : "s", mask);
}

static void read_node(struct rank_files *files, const char *node, int run,
                      struct rank_records *records)
{
    long long *offset = TABLE_PUT(&files->offsets, node);
    AUTO_FREE char *path = path_join(files->directory, node);
    AUTO_TEXT struct text news = {0};
    AUTO_STRINGS struct strings masks = {0};
    AUTO_STRINGS struct strings gpus = {0};
    struct error err;
    file_read(path, *offset, MOST_NEW_BYTES, &news, &err);
    const char *line = text_string(&news);
    const char *last = line + news.length;
    for (const char *end; (end = memchr(line, '\n', (size_t)(last - line))); line = end + 1) {
        *offset += end + 1 - line;
        union rank_event *event = arena_new(records->arena, union rank_event);
        *event = rank_event_parse(line, (size_t)(end - line), records->arena);
        enum rank_event_kind kind = event->head.run == run ? event->head.event : RANK_UNKNOWN;
        if (kind == RANK_STARTED) {
            *APPEND(records->arena, &records->started) =
                (struct rank_fate){.node = node, .start = &event->started};
        } else if (kind == RANK_ENDED) {
            add_end(records, &event->ended, node, &gpus);
            strings_add(&masks, event->ended.cpus);
        } else if (kind == RANK_LAUNCH) {
            records->own_launches++;
            records->has_unwrapped |= !event->launch.wrapped;
        } else if (kind == RANK_FAILURE) {
            *APPEND(records->arena, &records->failures) =
                (struct failure_on_node){node, &event->failure};
        }
    }
    if (masks.count)
        add_node(records, node, &masks);
}

void ranks_read(struct rank_files *files, int run, struct rank_records *records)
{
    AUTO_FREE struct dirent **entries = NULL;
    int count = scandir(files->directory, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        const struct dirent *entry = arena_keep(records->arena, entries[i]);
        if (entry->d_name[0] != '.')
            read_node(files, entry->d_name, run, records);
    }
    /* Ranks that ran one after the other shared nothing. */
    if (records->own_launches > 1)
        records->sharing = records->crowding = NULL;
}

bool ranks_have_news(struct rank_files *files, const char *node)
{
    AUTO_FREE char *path = path_join(files->directory, node);
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > *TABLE_PUT(&files->offsets, node);
}

void ranks_add_only(const char *node, const struct rank_end *end, struct rank_records *records)
{
    add_figures(records, end);
    add_node(records, node, &(struct strings){.items = (char **)&end->cpus, .count = 1});
}

/* ---- Counting ---- */

/* The ranks of one launch. */
struct world {
    int launch, size, started, ended;
    double start, end;
};
LIST_OF(worlds, struct world);

static struct worlds gather_worlds(struct rank_fates ranks, struct arena *arena)
{
    struct worlds worlds = {0};
    FOR_EACH (rank, ranks) {
        int launch = rank->start->head.launch;
        size_t at = 0;
        while (at < worlds.count && worlds.items[at].launch != launch)
            at++;
        if (at == worlds.count)
            *APPEND(arena, &worlds) = (struct world){.launch = launch, .start = INFINITY};
        struct world *world = &worlds.items[at];
        world->size = MAX(world->size, rank->start->size);
        world->started++;
        if (!rank->end)
            continue;
        world->ended++;
        world->start = fmin(world->start, rank->end->at - rank->end->time);
        world->end = fmax(world->end, rank->end->at);
    }
    return worlds;
}

struct headcount ranks_count(const struct rank_records *records)
{
    AUTO_ARENA struct arena arena = {0};
    struct worlds worlds = gather_worlds(records->started, &arena);
    struct headcount result = {.confirmed = worlds.count > 0, .complete = worlds.count > 0};
    FOR_EACH (world, worlds) {
        /* The middle, as the nodes' clocks differ a little. */
        double moment = (world->start + world->end) / 2;
        int ranks = 0;
        FOR_EACH (other, worlds)
            if (other == world || (other->start < moment && moment < other->end))
                ranks += MAX(other->size, other->started);
        result.ranks = MAX(result.ranks, ranks);
        int own = MAX(world->size, world->started);
        result.fewest = result.fewest ? MIN(result.fewest, own) : own;
        result.confirmed &= world->size > 0;
        result.complete &= world->ended == MAX(world->size, world->started);
    }
    return result;
}

/* ---- Blaming ---- */

static bool has_failed(const struct rank_end *end)
{
    return end->status && !(WIFSIGNALED(end->status) && WTERMSIG(end->status) == SIGPIPE);
}

static const struct rank_fate *find_culprit(struct rank_fates ranks, struct integers spared,
                                            bool launcher_failed)
{
    const struct rank_fate *first = NULL;
    const struct rank_fate *vanished = NULL;
    const struct rank_fate *signalled = NULL;
    size_t vanished_count = 0;
    FOR_EACH (rank, ranks) {
        if (!rank->end && !vanished_count++)
            vanished = rank;
        if (!rank->end || !has_failed(rank->end) || rank_is_spared(spared, rank->end))
            continue;
        const struct rank_fate **slot = rank->end->signalled ? &signalled : &first;
        if (!*slot || rank->end->at < (*slot)->end->at)
            *slot = rank;
    }
    if (first)
        return first;
    if (launcher_failed)
        return vanished_count == 1 ? vanished : NULL;
    return vanished ? vanished : signalled;
}

const char *ranks_blame(const struct rank_records *records, struct integers spared,
                        bool launcher_failed)
{
    const struct rank_fate *rank = find_culprit(records->started, spared, launcher_failed);
    if (!rank)
        return NULL;
    /* Under a launcher that numbers no ranks, they count in the order of their starts. */
    const struct rank_head *head = &rank->start->head;
    int number = head->rank;
    for (const struct rank_fate *other = records->started.items; other < rank; other++)
        number +=
            other->start->head.launch == head->launch && other->start->head.rank == head->rank;
    /* The wrapper outlives every other signal. */
    AUTO_FREE char *status = process_describe_status(rank->end ? rank->end->status : SIGKILL);
    return arena_format(records->arena,
                        rank->end
                            ? "rank %d on %s failed with %s"
                            : "rank %d on %s vanished with its wrapper, by %s or with its node",
                        number, rank->node, status);
}
