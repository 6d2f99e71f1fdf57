#include "store/slow_nodes.h"

#include "core/results/figures.h"
#include "stats/allocations.h"
#include "stats/nodes.h"
#include "stats/order.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/configurations.h"
#include "store/provenance.h"
#include "store/runs.h"

#include <stdlib.h>

struct evidence {
    double *costs;
    size_t run_count;
    struct node *nodes;
    size_t node_count;
    json_object *positions; /* of the nodes, by name */
};

static void add_run(struct evidence *evidence, double cost, json_object *names)
{
    for (size_t i = 0; i < list_length(names) && list_text(names, i); i++) {
        size_t at = (size_t)field_int(evidence->positions, list_text(names, i),
                                      (int64_t)evidence->node_count);
        if (!evidence->nodes || at == evidence->node_count) {
            put_int(evidence->positions, list_text(names, i), (int64_t)at);
            evidence->nodes = xgrow(evidence->nodes, evidence->node_count++, sizeof(struct node));
        }
        struct node *node = &evidence->nodes[at];
        node->runs = xgrow(node->runs, node->run_count, sizeof *node->runs);
        node->runs[node->run_count++] = evidence->run_count;
    }
    evidence->costs = xgrow(evidence->costs, evidence->run_count, sizeof *evidence->costs);
    evidence->costs[evidence->run_count++] = cost;
}

/* A configuration that stayed on the same nodes is as fast as itself there, which would only water
 * down what the others show. */
static bool has_moved(json_object *placements)
{
    bool moved = false;
    for (size_t i = 0; i < list_length(placements); i++) {
        json_object *nodes = field(list_item(placements, i), "nodes");
        if (!nodes)
            return false;
        moved = moved || !json_object_equal(nodes, field(list_item(placements, 0), "nodes"));
    }
    return moved;
}

static void add_configuration(struct evidence *evidence, struct store *store,
                              const struct campaign *campaign, int position)
{
    const char *primary = field_text(campaign->settings_json, "primary");
    AUTO_JSON json_object *placements = json_store_placements(store, campaign->id, position);
    if (!has_moved(placements))
        return;
    AUTO_SAMPLES struct samples samples = store_samples(store, campaign->id, position, primary);
    AUTO_ALLOCATIONS struct allocation_list jobs = allocations_of(samples_measured(&samples));
    if (jobs.count != list_length(placements) || !all_positive(samples.values, samples.count))
        return;
    double median = order_median(samples.values, samples.count);
    bool inverse = figures_higher_is_better(campaign->settings_json, primary);
    for (size_t i = 0; i < samples.count; i++)
        add_run(evidence, inverse ? median / samples.values[i] : samples.values[i] / median,
                field(list_item(placements, allocations_find(&jobs, samples.jobs[i])), "nodes"));
}

json_object *store_slow_nodes(struct store *store, const struct campaign *campaign)
{
    AUTO_JSON json_object *positions = json_object_new_object();
    struct evidence evidence = {.positions = positions};
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    for (size_t i = 0; i < rows.count; i++)
        if (rows.items[i].jobs > 1)
            add_configuration(&evidence, store, campaign, rows.items[i].position);
    nodes_judge(evidence.costs, evidence.run_count, evidence.nodes, evidence.node_count);

    json_object *slow = json_object_new_array();
    if (!evidence.nodes) {
        free(evidence.costs);
        return slow;
    }
    json_object_object_foreach (positions, name, position) {
        const struct node *node = &evidence.nodes[json_object_get_int(position)];
        free(node->runs);
        if (!node->slow)
            continue;
        json_object *entry = list_add(slow, json_object_new_object());
        put_text(entry, "node", name);
        put_number(entry, "ratio", node->ratio);
        put_int(entry, "runs", (int64_t)node->run_count);
        put_number(entry, "p", node->p);
    }
    free(evidence.nodes);
    free(evidence.costs);
    return slow;
}
