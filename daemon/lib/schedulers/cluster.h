/* cluster.h - of Slurm's partitions and nodes, those that a request may use. No I/O.
 * An inventory has three lists, in which null means none, or no limit:
 *
 *   partitions    name, default, nodes, max_time (seconds), min_nodes, max_nodes, max_cpus_per_node
 *   nodes         name, cpus, cores, system_cores, memory, system_memory (MiB), features, gres,
 *                 out_of_service (down, drained, silent or in maintenance), reserved (at present)
 *   reservations  name, partition, nodes (null if its jobs may use any) */
#pragma once

#include "campaign/json.h"

struct node_size {
    int cores;
    int cpus;
    int gpus;
    int64_t memory; /* MiB */
};

/* The nodes of one partition that the reservation, the constraint and the exclusions leave. */
struct pool {
    json_object *partition;
    struct node_size *nodes;
    size_t count;
};

struct cluster {
    const char *chosen; /* the partitions, with commas between them */
    struct pool *pools; /* at least one, and none is empty */
    size_t pool_count;
};

#define AUTO_CLUSTER __attribute__((cleanup(cluster_free)))

/* With `working_nodes_only`, the request leaves out the nodes that could not take its job today.
 * `cluster` starts as {0}, borrows from both objects, and is to be freed even after a failure. */
int cluster_select(json_object *inventory, json_object *request, struct cluster *cluster,
                   struct error *err);
void cluster_free(struct cluster *cluster);
