#include "core/definition/sizes.h"
#include "model/scheduler.h"

#include <stdint.h>
#include <strings.h>
#include <sys/param.h>

const char *const size_names[SIZE_COUNT] = {"nodes", "ranks", "ranks_per_node", "threads",
                                            "gpus_per_rank"};

const char *size_name(const char *name)
{
    for (size_t i = 0; i < SIZE_COUNT; i++)
        if (strcasecmp(name, size_names[i]) == 0)
            return size_names[i];
    return NULL;
}

const char *parameter_name(const char *name)
{
    return size_name(name) ? size_name(name) : name;
}

static bool ranks_alone(struct sizes given)
{
    return given.ranks && !given.nodes && !given.ranks_per_node;
}

bool sizes_need_site(struct sizes given)
{
    return ranks_alone(given) || given.threads == THREADS_AUTO;
}

static int fewest_nodes(struct sizes sizes, const struct placement *placement)
{
    const struct site *site = &placement->site;
    int room = site->cores_per_node / MAX(sizes.threads, 1);
    if (sizes.gpus_per_rank && site->gpus_per_node)
        room = MIN(room, site->gpus_per_node / sizes.gpus_per_rank);
    int nodes = howmany(sizes.ranks, MAX(room, 1));
    bool may_crowd = placement->oversubscribe || placement->trust_hosts || !site->partition;
    return may_crowd && nodes > site->nodes ? MAX(site->nodes, 1) : nodes;
}

int sizes_complete(struct sizes *sizes, const struct placement *placement, struct error *err)
{
    if (ranks_alone(*sizes))
        sizes->nodes = fewest_nodes(*sizes, placement);
    int64_t product = (int64_t)MAX(sizes->nodes, 1) * MAX(sizes->ranks_per_node, 1);
    if (!sizes->ranks && product > LARGEST_SIZE)
        return error_set(err, ERROR_INVALID, "that is more than %d ranks", LARGEST_SIZE);
    if (!sizes->ranks)
        sizes->ranks = (int)product;
    if (sizes->nodes && sizes->ranks_per_node && sizes->ranks != product)
        return error_set(err, ERROR_INVALID,
                         "nodes (%d) x ranks_per_node (%d) is not ranks (%d); give only two of "
                         "them, or zip them",
                         sizes->nodes, sizes->ranks_per_node, sizes->ranks);
    if (sizes->ranks < sizes->nodes)
        return error_set(
            err, ERROR_INVALID,
            "ranks (%d) is less than nodes (%d); zip them, or add exclude: [\"ranks < nodes\"]",
            sizes->ranks, sizes->nodes);
    if (!sizes->nodes)
        sizes->nodes = sizes->ranks_per_node ? howmany(sizes->ranks, sizes->ranks_per_node) : 1;
    if (!sizes->ranks_per_node || sizes->nodes == 1)
        sizes->ranks_per_node = howmany(sizes->ranks, sizes->nodes);
    if (sizes->threads == THREADS_AUTO)
        sizes->threads = placement->site.cores_per_node / sizes->ranks_per_node;
    sizes->threads = MAX(sizes->threads, 1);
    return 0;
}

int sizes_check_fit(struct sizes sizes, const struct placement *placement, struct error *err)
{
    const struct site *site = &placement->site;
    bool local = !site->partition;
    if (sizes.nodes > site->nodes && !local)
        return error_set(err, ERROR_INVALID,
                         "it needs %d nodes of %d cores, but partition '%s' has %d; ask for less, "
                         "or set slurm.partition",
                         sizes.nodes, site->cores_per_node, site->partition, site->nodes);
    if (sizes.nodes > site->nodes)
        return error_set(
            err, ERROR_INVALID,
            "it needs %d nodes, but %s %d; ask for fewer, or use %s or a longer hostfile",
            sizes.nodes,
            placement->trust_hosts ? "the hostfile names"
                                   : "a local campaign without a hostfile has",
            site->nodes, scheduler_first(true)->title);
    long long gpus = (long long)sizes.ranks_per_node * sizes.gpus_per_rank;
    if (!local && gpus > site->gpus_per_node)
        return error_set(
            err, ERROR_INVALID,
            "it needs %lld GPUs on one node (ranks %d x gpus_per_rank %d), but no node of "
            "partition '%s' has more than %d; ask for fewer, or set slurm.partition",
            gpus, sizes.ranks_per_node, sizes.gpus_per_rank, site->partition, site->gpus_per_node);
    if ((int64_t)sizes.ranks_per_node * sizes.threads <= site->cpus_per_node ||
        placement->oversubscribe || placement->trust_hosts)
        return 0;
    return error_set(err, ERROR_INVALID,
                     "it needs %lld cores on one node (ranks %d x threads %d), but %s %d; ask for "
                     "fewer, or set oversubscribe: true",
                     (long long)sizes.ranks_per_node * sizes.threads, sizes.ranks_per_node,
                     sizes.threads, local ? "this machine has" : "the largest node has",
                     site->cpus_per_node);
}
