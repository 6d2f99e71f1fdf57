#include "schedulers/survey.h"

#include "schedulers/cluster.h"
#include "schedulers/request.h"
#include "campaign/units.h"

#include <math.h>
#include <stdio.h>

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static double time_limit(json_object *partition)
{
    double seconds = field_number(partition, "max_time");
    return isnan(seconds) ? INFINITY : seconds;
}

/* A job stays within one partition, so the nodes of several do not add up. */
int survey_describe(json_object *inventory, json_object *request, struct site *site,
                    struct error *err)
{
    AUTO_CLUSTER struct cluster cluster = {0};
    if (cluster_select(inventory, request, &cluster, err) < 0)
        return -1;
    *site = (struct site){0};
    snprintf(site->partition, sizeof site->partition, "%s", cluster.chosen);
    for (size_t i = 0; i < cluster.pool_count; i++) {
        const struct pool *pool = &cluster.pools[i];
        site->nodes = larger(site->nodes, (int)pool->count);
        for (size_t j = 0; j < pool->count; j++) {
            site->cores_per_node = larger(site->cores_per_node, pool->nodes[j].cores);
            site->cpus_per_node = larger(site->cpus_per_node, pool->nodes[j].cpus);
            site->gpus_per_node = larger(site->gpus_per_node, pool->nodes[j].gpus);
        }
        site->max_time = fmax(site->max_time, time_limit(pool->partition));
    }
    return 0;
}

static int check_sizes(const struct pool *pool, json_object *request, struct error *err)
{
    long long nodes = field_int(request, "nodes", 1);
    long long cpus = field_int(request, "cpus_per_node", 1);
    long long memory = field_int(request, "memory", 0);
    long long gpus = field_int(request, "gpus_per_node", 0);
    bool whole_cores = field_bool(request, "one_thread_per_core");
    const char *unit = whole_cores ? "cores" : "CPUs";
    const char *noun = nodes == 1 ? "node" : "nodes";
    const char *name = field_text(pool->partition, "name");

    long long wide_enough = 0;
    long long equipped = 0;
    long long fitting = 0;
    for (size_t i = 0; i < pool->count; i++) {
        bool wide = (whole_cores ? pool->nodes[i].cores : pool->nodes[i].cpus) >= cpus;
        wide_enough += wide;
        equipped += wide && pool->nodes[i].gpus >= gpus;
        fitting += wide && pool->nodes[i].gpus >= gpus && pool->nodes[i].memory >= memory;
    }
    if (nodes > (long long)pool->count)
        return error_set(err, ERROR_INVALID,
                         "the job needs %lld nodes, and partition %s has %zu that it may use; "
                         "ask for fewer, or change slurm.partition",
                         nodes, name, pool->count);
    if (nodes > wide_enough)
        return error_set(err, ERROR_INVALID,
                         "the job needs %lld %s with %lld %s, and partition %s has %lld; lower "
                         "ranks_per_node or threads, or change slurm.partition",
                         nodes, noun, cpus, unit, name, wide_enough);
    if (nodes > equipped)
        return error_set(err, ERROR_INVALID,
                         "the job needs %lld %s with %lld GPU%s, and partition %s has %lld; lower "
                         "gpus_per_rank or ranks_per_node, or change slurm.partition",
                         nodes, noun, gpus, gpus == 1 ? "" : "s", name, equipped);
    if (nodes > fitting)
        return error_set(err, ERROR_INVALID,
                         "slurm.memory: the job needs %lld %s with %lld MiB, and partition %s has "
                         "%lld; lower it, or change slurm.partition",
                         nodes, noun, memory, name, fitting);
    return 0;
}

static int check_limits(json_object *partition, json_object *request, struct error *err)
{
    const char *name = field_text(partition, "name");
    long long most = field_int(partition, "max_nodes", INT64_MAX);
    long long least = field_int(partition, "min_nodes", 0);
    long long nodes = field_int(request, "nodes", 1);
    double seconds = field_number(request, "time");
    if (seconds > time_limit(partition))
        return error_set(err, ERROR_INVALID,
                         "slurm.time: %s is more than the %s that partition %s allows; lower it, "
                         "or change slurm.partition",
                         format_duration(seconds).text, format_duration(time_limit(partition)).text,
                         name);
    if (nodes > most || nodes < least) {
        bool too_many = nodes > most;
        return error_set(
            err, ERROR_INVALID,
            "slurm.partition: %s takes jobs of at %s %lld nodes, and this one has %lld", name,
            too_many ? "most" : "least", too_many ? most : least, nodes);
    }
    return 0;
}

int survey_check(json_object *inventory, json_object *request, struct error *err)
{
    AUTO_CLUSTER struct cluster cluster = {0};
    if (cluster_select(inventory, request, &cluster, err) < 0)
        return -1;
    /* A QOS may lift a partition's limits, and the inventory does not tell whether it does. */
    bool limited = !option(request, "qos");
    for (size_t i = 0; i < cluster.pool_count; i++)
        if (check_sizes(&cluster.pools[i], request, err) == 0 &&
            (!limited || check_limits(cluster.pools[i].partition, request, err) == 0))
            return 0;
    return -1;
}
