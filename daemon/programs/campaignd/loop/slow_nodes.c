#include "loop/slow_nodes.h"

#include "campaign/table.h"
#include "campaign/text.h"
#include "core/results/figures.h"
#include "stats/compare.h"
#include "stats/summary.h"
#include "store/configurations.h"
#include "store/provenance.h"
#include "store/runs.h"

#include <stdlib.h>

/* Each run's cost, and the runs on each node. */
struct node_costs {
    struct arena arena;
    struct numbers costs;
    LIST_OF(node_list, struct node) nodes;
    struct counts numbers; /* of the nodes, from 1, by name */
};

static void add_run(struct node_costs *all, double cost, struct texts names)
{
    FOR_EACH (name, names) {
        long long *number = TABLE_PUT(&all->numbers, *name);
        if (!*number) {
            (void)APPEND(&all->arena, &all->nodes);
            *number = (long long)all->nodes.count;
        }
        struct node *node = &all->nodes.items[*number - 1];
        node->runs = xgrow(node->runs, node->run_count, sizeof *node->runs);
        node->runs[node->run_count++] = all->costs.count;
    }
    *APPEND(&all->arena, &all->costs) = cost;
}

/* A configuration that stayed on the same nodes is as fast as itself there, which would only water
 * down what the others show. */
static bool has_moved(struct job_placement_list placements)
{
    bool moved = false;
    FOR_EACH (placement, placements) {
        struct texts first = placements.items->nodes;
        if (!placement->nodes.items)
            return false;
        moved = moved || placement->nodes.count != first.count;
        for (size_t i = 0; i < first.count && !moved; i++)
            moved = !string_equals(placement->nodes.items[i], first.items[i]);
    }
    return moved;
}

static void add_configuration(struct node_costs *all, struct store *store,
                              const struct campaign *campaign, int position)
{
    const struct metric_traits *primary = primary_metric(&campaign->settings);
    AUTO_ARENA struct arena arena = {0};
    struct job_placement_list placements = store_placements(store, campaign->id, position, &arena);
    if (!has_moved(placements))
        return;
    AUTO_SAMPLES struct samples samples =
        store_samples(store, campaign->id, position, primary->name);
    AUTO_ALLOCATIONS struct allocation_list jobs = allocations_of(samples_measured(&samples));
    if (jobs.count != placements.count || !all_positive(samples.values, samples.count))
        return;
    double median = order_median(samples.values, samples.count);
    bool inverse = primary->better == BETTER_HIGHER;
    for (size_t i = 0; i < samples.count; i++)
        add_run(all, inverse ? median / samples.values[i] : samples.values[i] / median,
                placements.items[allocations_find(&jobs, samples.jobs[i])].nodes);
}

struct slow_node_list find_slow_nodes(struct store *store, struct arena *arena,
                                      const struct campaign *campaign)
{
    struct node_costs all = {0};
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    FOR_EACH (row, rows)
        if (row->jobs > 1)
            add_configuration(&all, store, campaign, row->position);
    nodes_judge(all.costs.items, all.costs.count, all.nodes.items, all.nodes.count);

    struct slow_node_list slow = {0};
    const char *name = NULL;
    FOR_EACH (node, all.nodes) {
        name = table_next(all.numbers.entries, name);
        free(node->runs);
        if (node->slow)
            *APPEND(arena, &slow) = (struct slow_node){arena_text(arena, name), node->ratio,
                                                       (int)node->run_count, node->p};
    }
    table_free(&all.numbers);
    arena_free(&all.arena);
    return slow;
}
