/* site.h - the machine that a campaign is planned for. */
#pragma once

/* What the nodes that a request may use are like. The sizes are those of the largest. */
struct site {
    char partition[64]; /* the one that was asked for, or the default; "" locally */
    int nodes;
    int cores_per_node;
    int cpus_per_node; /* hardware threads */
    int gpus_per_node;
    double max_time; /* seconds; INFINITY without a limit */
};
