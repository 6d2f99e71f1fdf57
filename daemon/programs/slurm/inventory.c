/* inventory.c - Slurm's partitions, nodes and reservations. */
#include "slurm/calls.h"

#include <errno.h>
#include <math.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

/* A hidden partition can still be asked for by name. */
enum { SHOWN = SHOW_ALL | SHOW_LOCAL };

/* Each message is kept until the process ends, since the reply borrows its texts. */
static bool load_partitions(struct slurm_partition_list *list, struct arena *arena)
{
    static partition_info_msg_t *message;
    if (slurm_load_partitions(0, &message, SHOWN) != SLURM_SUCCESS || !message)
        return false;
    for (uint32_t i = 0; i < message->record_count; i++) {
        const partition_info_t *partition = &message->partition_array[i];
        *APPEND(arena, list) = (struct slurm_partition){
            .name = partition->name,
            .is_default = partition->flags & PART_FLAG_DEFAULT,
            .nodes = partition->nodes,
            .max_time = partition->max_time < NO_VAL ? partition->max_time * 60.0 : NAN,
            .min_nodes = partition->min_nodes,
            .max_nodes = partition->max_nodes,
            .max_cpus_per_node = partition->max_cpus_per_node};
    }
    return true;
}

static bool is_out_of_service(uint32_t state)
{
    uint32_t base = state & NODE_STATE_BASE;
    return base == NODE_STATE_DOWN || base == NODE_STATE_FUTURE ||
           state & (NODE_STATE_DRAIN | NODE_STATE_FAIL | NODE_STATE_NO_RESPOND | NODE_STATE_MAINT);
}

static bool load_nodes(struct slurm_node_list *list, struct arena *arena)
{
    static node_info_msg_t *message;
    if (slurm_load_node(0, &message, SHOWN) != SLURM_SUCCESS || !message)
        return false;
    for (uint32_t i = 0; i < message->record_count; i++) {
        const node_info_t *node = &message->node_array[i];
        *APPEND(arena, list) =
            (struct slurm_node){.name = node->name,
                                .cpus = node->cpus,
                                .cores = node->sockets * node->cores,
                                .system_cores = node->core_spec_cnt,
                                .memory = (int64_t)node->real_memory,
                                .system_memory = (int64_t)node->mem_spec_limit,
                                .features = node->features,
                                .gres = node->gres,
                                .out_of_service = is_out_of_service(node->node_state),
                                .reserved = node->node_state & NODE_STATE_RES};
    }
    return true;
}

static bool load_reservations(struct slurm_reservation_list *list, struct arena *arena)
{
    static reserve_info_msg_t *message;
    if (slurm_load_reservations(0, &message) != SLURM_SUCCESS || !message)
        return false;
    for (uint32_t i = 0; i < message->record_count; i++) {
        const reserve_info_t *reservation = &message->reservation_array[i];
        bool any_node = reservation->flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES);
        *APPEND(arena, list) = (struct slurm_reservation){reservation->name, reservation->partition,
                                                          any_node ? NULL : reservation->node_list};
    }
    return true;
}

enum fault inventory_load(struct slurm_exchange *exchange, struct error *err)
{
    struct slurm_inventory *inventory = &exchange->reply.inventory;
    struct arena *arena = exchange->arena;
    if (!load_partitions(&inventory->partitions, arena) || !load_nodes(&inventory->nodes, arena) ||
        (exchange->call.reservations && !load_reservations(&inventory->reservations, arena)))
        return fault_from_code(errno, NULL, err);
    return FAULT_NONE;
}
