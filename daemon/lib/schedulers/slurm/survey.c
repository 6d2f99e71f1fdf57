#include "schedulers/slurm/survey.h"

#include "campaign/units.h"
#include "schedulers/slurm/notation.h"

#include <math.h>
#include <sys/param.h>

struct node_size {
    int cores, cpus, gpus;
    int64_t memory; /* MiB */
};

/* The nodes of one partition that the reservation, the constraint and the exclusions leave. */
struct pool {
    const struct slurm_partition *partition;
    LIST_OF(node_sizes, struct node_size) nodes;
};

struct node_selection {
    const struct slurm_inventory *inventory;
    const struct resource_request *request;
    const char *chosen; /* the partitions, with commas between them */
    struct text_set excluded, reserved;
    bool any_node; /* or only those that are reserved */
    LIST_OF(pools, struct pool) pools;
    struct arena arena;
};

#define AUTO_SELECTION __attribute__((cleanup(selection_free)))

static void selection_free(struct node_selection *selection)
{
    table_free(&selection->excluded);
    table_free(&selection->reserved);
    arena_free(&selection->arena);
}

static char *listing(const struct strings *names)
{
    return names->count ? strings_join(names, ", ") : xstrdup("none");
}

static int check_names(const char *key, const char *list, const struct strings *known,
                       struct error *err)
{
    AUTO_FREE char *choices = listing(known);
    FOR_EACH_PART (name, list, ",")
        if (*name && !strings_contain(known, name))
            return error_set(err, ERROR_INVALID,
                             "slurm.%s: there is no %s '%s'; this cluster has %s", key, key, name,
                             choices);
    return 0;
}

/* A reservation may bring its own partition, and one without nodes of its own binds to none. */
static int apply_reservations(struct node_selection *selection, struct error *err)
{
    const char *wanted = selection->request->reservation;
    AUTO_STRINGS struct strings known = {0};
    selection->any_node = !wanted;
    FOR_EACH (reservation, selection->inventory->reservations) {
        strings_add(&known, reservation->name);
        if (!comma_list_has(wanted, reservation->name))
            continue;
        if (!selection->chosen)
            selection->chosen = unless_empty(reservation->partition);
        selection->any_node |= !unless_empty(reservation->nodes);
        hostlist_expand(reservation->nodes, &selection->reserved);
    }
    return check_names("reservation", wanted, &known, err);
}

static int choose_partitions(struct node_selection *selection, struct error *err)
{
    AUTO_STRINGS struct strings known = {0};
    FOR_EACH (partition, selection->inventory->partitions) {
        strings_add(&known, partition->name);
        if (!selection->chosen && partition->is_default)
            selection->chosen = partition->name;
    }
    if (selection->chosen)
        return check_names("partition", selection->chosen, &known, err);
    AUTO_FREE char *choices = listing(&known);
    return error_set(err, ERROR_INVALID,
                     "slurm.partition: this cluster has no default; set it to one of %s", choices);
}

static int apply_exclusions(struct node_selection *selection, struct error *err)
{
    const char *excluded = selection->request->exclude;
    if (!hostlist_expand(excluded, &selection->excluded))
        return error_set(err, ERROR_INVALID,
                         "slurm.exclude: '%s' is not a list of nodes, such as n[1-3],n7", excluded);
    AUTO_TABLE struct text_set known = {0};
    FOR_EACH (node, selection->inventory->nodes)
        if (excluded && node->name)
            set_add(&known, node->name);
    FOR_EACH_KEY (name, selection->excluded)
        if (!TABLE_GET(known, name))
            return error_set(
                err, ERROR_INVALID,
                "slurm.exclude: '%s' takes in %s, which is no node; `sinfo -N` lists them",
                excluded, name);
    return 0;
}

/* Sites count either cores or hardware threads as CPUs, and may keep cores for the system. */
static struct node_size size_of(const struct slurm_node *node,
                                const struct slurm_partition *partition)
{
    int cores = node->cores;
    if (cores < 1 || cores > node->cpus)
        cores = node->cpus > 0 ? node->cpus : 1;
    int threads = node->cpus > cores ? node->cpus / cores : 1;
    int cpus = (cores - node->system_cores) * threads;
    if (partition->max_cpus_per_node > 0 && partition->max_cpus_per_node < cpus)
        cpus = (int)partition->max_cpus_per_node;
    return (struct node_size){.cores = (cpus + threads - 1) / threads,
                              .cpus = cpus,
                              .gpus = gres_count_gpus(node->gres),
                              .memory = node->memory - node->system_memory};
}

static bool admits(const struct node_selection *selection, const struct slurm_node *node)
{
    const struct resource_request *request = selection->request;
    if (request->working_nodes_only &&
        (node->out_of_service || (node->reserved && !request->reservation)))
        return false;
    return !TABLE_GET(selection->excluded, node->name) &&
           (selection->any_node || TABLE_GET(selection->reserved, node->name)) &&
           constraint_admits(request->constraint, node->features);
}

static void add_pool(struct node_selection *selection, const struct slurm_partition *partition)
{
    struct pool pool = {.partition = partition};
    AUTO_TABLE struct text_set members = {0};
    hostlist_expand(partition->nodes, &members);
    FOR_EACH (node, selection->inventory->nodes)
        if (TABLE_GET(members, node->name) && admits(selection, node))
            *APPEND(&selection->arena, &pool.nodes) = size_of(node, partition);
    if (pool.nodes.count)
        *APPEND(&selection->arena, &selection->pools) = pool;
}

static int explain_no_nodes(const struct node_selection *selection, struct error *err)
{
    static const char *const keys[] = {"constraint", "reservation", "exclude"};
    AUTO_TEXT struct text terms = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (request_text(selection->request, keys[i]))
            text_printf(&terms, " %s slurm.%s '%s'", terms.length ? "and" : "given", keys[i],
                        request_text(selection->request, keys[i]));
    return error_set(err, ERROR_INVALID,
                     "partition %s has no node to use%s; `sinfo -N -o '%%N %%P %%f'` lists the "
                     "nodes with their partitions and features",
                     selection->chosen, text_string(&terms));
}

/* Leaves at least one pool. */
static int select_nodes(struct node_selection *selection, struct error *err)
{
    if (apply_reservations(selection, err) < 0 || choose_partitions(selection, err) < 0 ||
        apply_exclusions(selection, err) < 0)
        return -1;
    FOR_EACH (partition, selection->inventory->partitions)
        if (comma_list_has(selection->chosen, partition->name))
            add_pool(selection, partition);
    return selection->pools.count ? 0 : explain_no_nodes(selection, err);
}

static double time_limit(const struct slurm_partition *partition)
{
    return isnan(partition->max_time) ? INFINITY : partition->max_time;
}

/* A job stays within one partition, so the nodes of several do not add up. */
int survey_describe(const struct slurm_inventory *inventory, const struct resource_request *request,
                    struct site *site, struct error *err)
{
    AUTO_SELECTION struct node_selection selection = {inventory, request,
                                                      .chosen = request->partition};
    if (select_nodes(&selection, err) < 0)
        return -1;
    *site = (struct site){.partition = selection.chosen};
    FOR_EACH (pool, selection.pools) {
        site->nodes = MAX(site->nodes, (int)pool->nodes.count);
        FOR_EACH (node, pool->nodes) {
            site->cores_per_node = MAX(site->cores_per_node, node->cores);
            site->cpus_per_node = MAX(site->cpus_per_node, node->cpus);
            site->gpus_per_node = MAX(site->gpus_per_node, node->gpus);
        }
        site->max_time = fmax(site->max_time, time_limit(pool->partition));
    }
    return 0;
}

static int check_sizes(const struct pool *pool, const struct resource_request *request,
                       struct error *err)
{
    long long nodes = request->nodes;
    long long cpus = request->cpus_per_node;
    long long memory = request->memory > 0 ? request->memory : 0;
    long long gpus = request->gpus_per_node;
    const char *unit = request->one_thread_per_core ? "cores" : "CPUs";
    const char *noun = nodes == 1 ? "node" : "nodes";
    const char *name = pool->partition->name;

    long long wide_enough = 0;
    long long equipped = 0;
    long long fitting = 0;
    FOR_EACH (node, pool->nodes) {
        bool wide = (request->one_thread_per_core ? node->cores : node->cpus) >= cpus;
        wide_enough += wide;
        equipped += wide && node->gpus >= gpus;
        fitting += wide && node->gpus >= gpus && node->memory >= memory;
    }
    if (nodes > (long long)pool->nodes.count)
        return error_set(err, ERROR_INVALID,
                         "the job needs %lld nodes, and partition %s has %zu that it may use; "
                         "ask for fewer, or change slurm.partition",
                         nodes, name, pool->nodes.count);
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

static int check_limits(const struct slurm_partition *partition,
                        const struct resource_request *request, struct error *err)
{
    if (request->time > time_limit(partition))
        return error_set(err, ERROR_INVALID,
                         "slurm.time: %s is more than the %s that partition %s allows; lower it, "
                         "or change slurm.partition",
                         format_duration(request->time).text,
                         format_duration(partition->max_time).text, partition->name);
    bool too_many = request->nodes > partition->max_nodes;
    if (!too_many && request->nodes >= partition->min_nodes)
        return 0;
    return error_set(err, ERROR_INVALID,
                     "slurm.partition: %s takes jobs of at %s %lld nodes, and this one has %d",
                     partition->name, too_many ? "most" : "least",
                     (long long)(too_many ? partition->max_nodes : partition->min_nodes),
                     request->nodes);
}

int survey_check(const struct slurm_inventory *inventory, const struct resource_request *request,
                 struct error *err)
{
    AUTO_SELECTION struct node_selection selection = {inventory, request,
                                                      .chosen = request->partition};
    if (select_nodes(&selection, err) < 0)
        return -1;
    /* A QOS may lift a partition's limits, and the inventory does not tell whether it does. */
    FOR_EACH (pool, selection.pools)
        if (check_sizes(pool, request, err) == 0 &&
            (request->qos || check_limits(pool->partition, request, err) == 0))
            return 0;
    return -1;
}
