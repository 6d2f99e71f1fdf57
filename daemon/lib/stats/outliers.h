/* outliers.h - flag odd runs, and the nodes on which runs are slow. Flags change no estimate. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Among fewer values, none is flagged. */
enum { OUTLIERS_FEWEST = 5 };

enum outlier_mark {
    OUTLIER_NONE,
    OUTLIER_FLAGGED,
    OUTLIER_LOW_GROUP, /* far from the median, but with too many others to be an accident */
    OUTLIER_HIGH_GROUP,
};

/* Writes one mark for each value. `tick` is the metric's resolution, 0 if negligible. */
void outliers_mark(const double *values, size_t n, double tick, enum outlier_mark *marks);
/* Whether the values fall into two separate modes. */
bool outliers_two_modes(const double *values, size_t n, double tick);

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
