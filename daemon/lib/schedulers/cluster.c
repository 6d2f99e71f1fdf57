#include "schedulers/cluster.h"

#include "schedulers/constraint.h"
#include "schedulers/gres.h"
#include "schedulers/hostlist.h"
#include "schedulers/request.h"
#include "campaign/text.h"

#include <stdlib.h>
#include <string.h>

struct filter {
    const char *constraint;
    json_object *excluded;
    json_object *reserved; /* NULL if any node will do */
    bool working_only;
    bool has_reservation;
};

/* Adds each item that is not there yet. */
static void split_commas(const char *list, struct strings *items)
{
    AUTO_FREE char *copy = xstrdup(list);
    for (char *rest = copy; rest;) {
        const char *item = strsep(&rest, ",");
        if (*item && !strings_contain(items, item))
            strings_add(items, item);
    }
}

static char *listing(const struct strings *names)
{
    return names->count ? strings_join(names, ", ") : xstrdup("none");
}

static int check_names(const char *key, const char *list, const struct strings *known,
                       struct error *err)
{
    AUTO_STRINGS struct strings names = {0};
    AUTO_FREE char *choices = listing(known);
    split_commas(list, &names);
    for (size_t i = 0; i < names.count; i++)
        if (!strings_contain(known, names.items[i]))
            return error_set(err, ERROR_INVALID,
                             "slurm.%s: there is no %s '%s'; this cluster has %s", key, key,
                             names.items[i], choices);
    return 0;
}

static const char *name_of(json_object *record)
{
    return option(record, "name") ? option(record, "name") : "";
}

/* A reservation may bring its own partition, and one without nodes of its own binds to none. */
static int apply_reservations(struct cluster *cluster, json_object *reservations,
                              const char *wanted, struct filter *filter, struct error *err)
{
    AUTO_STRINGS struct strings known = {0};
    AUTO_JSON json_object *nodes = json_object_new_object();
    bool any_node = false;
    for (size_t i = 0; i < list_length(reservations); i++) {
        json_object *reservation = list_item(reservations, i);
        strings_add(&known, name_of(reservation));
        if (!comma_list_has(wanted, name_of(reservation)))
            continue;
        if (!cluster->chosen)
            cluster->chosen = option(reservation, "partition");
        any_node = any_node || !option(reservation, "nodes");
        hostlist_expand(option(reservation, "nodes"), nodes);
    }
    filter->reserved = any_node ? NULL : json_object_get(nodes);
    return check_names("reservation", wanted, &known, err);
}

static int choose_partitions(struct cluster *cluster, json_object *partitions, struct error *err)
{
    AUTO_STRINGS struct strings known = {0};
    for (size_t i = 0; i < list_length(partitions); i++) {
        json_object *partition = list_item(partitions, i);
        strings_add(&known, name_of(partition));
        if (!cluster->chosen && field_bool(partition, "default"))
            cluster->chosen = name_of(partition);
    }
    if (cluster->chosen)
        return check_names("partition", cluster->chosen, &known, err);
    AUTO_FREE char *choices = listing(&known);
    return error_set(err, ERROR_INVALID,
                     "slurm.partition: this cluster has no default; set it to one of %s", choices);
}

static int apply_exclusions(json_object *nodes, const char *excluded, struct filter *filter,
                            struct error *err)
{
    filter->excluded = json_object_new_object();
    if (!hostlist_expand(excluded, filter->excluded))
        return error_set(err, ERROR_INVALID,
                         "slurm.exclude: '%s' is not a list of nodes, such as n[1-3],n7", excluded);
    AUTO_JSON json_object *known = json_object_new_object();
    for (size_t i = 0; i < list_length(nodes); i++)
        put(known, name_of(list_item(nodes, i)), NULL);
    json_object_object_foreach (filter->excluded, name, unused) {
        (void)unused;
        if (!hostlist_has(known, name))
            return error_set(
                err, ERROR_INVALID,
                "slurm.exclude: '%s' takes in %s, which is no node; `sinfo -N` lists them",
                excluded, name);
    }
    return 0;
}

/* Sites count either cores or hardware threads as CPUs, and may keep cores for the system. */
static struct node_size size_of(json_object *node, json_object *partition)
{
    int total = (int)field_int(node, "cpus", 1);
    int cores = (int)field_int(node, "cores", 0);
    if (cores < 1 || cores > total)
        cores = total > 0 ? total : 1;
    int threads = total > cores ? total / cores : 1;
    int cpus = (cores - (int)field_int(node, "system_cores", 0)) * threads;
    int64_t limit = field_int(partition, "max_cpus_per_node", 0);
    if (limit > 0 && limit < cpus)
        cpus = (int)limit;
    return (struct node_size){.cores = (cpus + threads - 1) / threads,
                              .cpus = cpus,
                              .gpus = gres_count_gpus(option(node, "gres")),
                              .memory = field_int(node, "memory", 0) -
                                        field_int(node, "system_memory", 0)};
}

static bool admits(const struct filter *filter, json_object *node)
{
    if (filter->working_only && (field_bool(node, "out_of_service") ||
                                 (field_bool(node, "reserved") && !filter->has_reservation)))
        return false;
    return !hostlist_has(filter->excluded, name_of(node)) &&
           (!filter->reserved || hostlist_has(filter->reserved, name_of(node))) &&
           constraint_admits(filter->constraint, option(node, "features"));
}

static void add_pool(struct cluster *cluster, json_object *partition, json_object *nodes,
                     const struct filter *filter)
{
    struct pool pool = {.partition = partition};
    AUTO_JSON json_object *members = json_object_new_object();
    hostlist_expand(option(partition, "nodes"), members);
    for (size_t i = 0; i < list_length(nodes); i++) {
        json_object *node = list_item(nodes, i);
        if (!hostlist_has(members, name_of(node)) || !admits(filter, node))
            continue;
        pool.nodes = xgrow(pool.nodes, pool.count, sizeof *pool.nodes);
        pool.nodes[pool.count++] = size_of(node, partition);
    }
    if (pool.count == 0)
        return;
    cluster->pools = xgrow(cluster->pools, cluster->pool_count, sizeof *cluster->pools);
    cluster->pools[cluster->pool_count++] = pool;
}

static int explain_no_nodes(const struct cluster *cluster, json_object *request, struct error *err)
{
    static const char *const keys[] = {"constraint", "reservation", "exclude"};
    AUTO_TEXT struct text terms = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (option(request, keys[i]))
            text_printf(&terms, " %s slurm.%s '%s'", terms.length ? "and" : "given", keys[i],
                        option(request, keys[i]));
    return error_set(err, ERROR_INVALID,
                     "partition %s has no node to use%s; `sinfo -N -o '%%N %%P %%f'` lists the "
                     "nodes with their partitions and features",
                     cluster->chosen, text_string(&terms));
}

static int select_nodes(struct cluster *cluster, json_object *inventory, json_object *request,
                        struct filter *filter, struct error *err)
{
    json_object *partitions = field(inventory, "partitions");
    json_object *nodes = field(inventory, "nodes");
    const char *reservation = option(request, "reservation");
    const char *excluded = option(request, "exclude");
    cluster->chosen = option(request, "partition");
    if ((reservation && apply_reservations(cluster, field(inventory, "reservations"), reservation,
                                           filter, err) < 0) ||
        choose_partitions(cluster, partitions, err) < 0 ||
        (excluded && apply_exclusions(nodes, excluded, filter, err) < 0))
        return -1;
    for (size_t i = 0; i < list_length(partitions); i++)
        if (comma_list_has(cluster->chosen, name_of(list_item(partitions, i))))
            add_pool(cluster, list_item(partitions, i), nodes, filter);
    return cluster->pool_count ? 0 : explain_no_nodes(cluster, request, err);
}

int cluster_select(json_object *inventory, json_object *request, struct cluster *cluster,
                   struct error *err)
{
    struct filter filter = {.constraint = option(request, "constraint"),
                            .working_only = field_bool(request, "working_nodes_only"),
                            .has_reservation = option(request, "reservation") != NULL};
    int outcome = select_nodes(cluster, inventory, request, &filter, err);
    json_object_put(filter.excluded);
    json_object_put(filter.reserved);
    return outcome;
}

void cluster_free(struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->pool_count; i++)
        free(cluster->pools[i].nodes);
    free(cluster->pools);
}
