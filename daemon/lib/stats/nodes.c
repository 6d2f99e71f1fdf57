#include "stats/nodes.h"

#include "campaign/memory.h"
#include "stats/compare.h"
#include "stats/laws.h"
#include "stats/order.h"

#include <math.h>

enum { FEWEST_A_SIDE = 3 };

static double one_sided_p(const struct node *node, const double *ranks, size_t total, double ties)
{
    size_t on = node->run_count;
    if (on < FEWEST_A_SIDE || total - on < FEWEST_A_SIDE)
        return NAN;
    double u = -(double)on * (double)(on + 1) / 2;
    for (size_t i = 0; i < on; i++)
        u += ranks[node->runs[i]];
    struct u_law law = u_law_normal(on, total - on, ties);
    return u_law_at_most(&law, law.pairs - u);
}

/* The value at position k of what is left of `all` without `taken`. Both are ascending. */
static double remaining_at(const double *all, const double *taken, size_t taken_count, size_t k)
{
    for (size_t i = 0; i < taken_count && taken[i] <= all[k]; i++)
        k++;
    return all[k];
}

/* Costs no more than the node's own runs, however many others there are. */
static double median_ratio(const struct node *node, const double *costs, const double *sorted,
                           size_t total)
{
    size_t on = node->run_count;
    size_t off = total - on;
    AUTO_FREE double *own = xcalloc(on, sizeof *own);
    for (size_t i = 0; i < on; i++)
        own[i] = costs[node->runs[i]];
    AUTO_FREE double *taken = order_sorted(own, on);
    return 2 * order_quantile(taken, on, 0.5) /
           (remaining_at(sorted, taken, on, (off - 1) / 2) +
            remaining_at(sorted, taken, on, off / 2));
}

void nodes_judge(const double *costs, size_t run_count, struct node *nodes, size_t node_count)
{
    AUTO_FREE double *sorted = order_sorted(costs, run_count);
    AUTO_FREE double *ranks = xcalloc(run_count, sizeof *ranks);
    AUTO_FREE double *p = xcalloc(node_count, sizeof *p);
    double ties = order_ranks(costs, run_count, ranks);
    for (size_t i = 0; i < node_count; i++)
        p[i] = one_sided_p(&nodes[i], ranks, run_count, ties);
    compare_holm(p, node_count);
    for (size_t i = 0; i < node_count; i++) {
        struct node *node = &nodes[i];
        node->p = p[i];
        node->ratio = p[i] <= COMPARE_ALPHA ? median_ratio(node, costs, sorted, run_count) : NAN;
        node->slow = node->ratio > 1 + COMPARE_THRESHOLD;
    }
}
