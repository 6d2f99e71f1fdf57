/* nodes.h - find the nodes on which runs are slower than elsewhere. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct node {
    size_t *runs; /* the positions of those that used it, each once */
    size_t run_count;

    /* What nodes_judge finds. */
    double p;     /* adjusted for the number of nodes; NAN with too few runs on it or off it */
    double ratio; /* of the median cost on it to that off it; NAN unless p is significant */
    bool slow;
};

/* A run's cost is its time over the median of its configuration. */
void nodes_judge(const double *costs, size_t run_count, struct node *nodes, size_t node_count);
