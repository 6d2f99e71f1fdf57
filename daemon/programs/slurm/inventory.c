#include "slurm/inventory.h"

#include "slurm/faults.h"

#include <errno.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

/* A hidden partition can still be asked for by name. */
enum { SHOWN = SHOW_ALL | SHOW_LOCAL };

static json_object *add_record(json_object *list, const char *name)
{
    json_object *record = list_add(list, json_object_new_object());
    put_text(record, "name", name);
    return record;
}

static bool load_partitions(json_object *list)
{
    partition_info_msg_t *message = NULL;
    if (slurm_load_partitions(0, &message, SHOWN) != SLURM_SUCCESS || !message)
        return false;
    for (uint32_t i = 0; i < message->record_count; i++) {
        const partition_info_t *partition = &message->partition_array[i];
        json_object *record = add_record(list, partition->name);
        put_bool(record, "default", partition->flags & PART_FLAG_DEFAULT);
        put_text(record, "nodes", partition->nodes);
        put_int(record, "min_nodes", partition->min_nodes);
        put_int(record, "max_nodes", partition->max_nodes);
        put_int(record, "max_cpus_per_node", partition->max_cpus_per_node);
        if (partition->max_time < NO_VAL)
            put_number(record, "max_time", partition->max_time * 60.0);
    }
    slurm_free_partition_info_msg(message);
    return true;
}

static bool is_out_of_service(uint32_t state)
{
    uint32_t base = state & NODE_STATE_BASE;
    return base == NODE_STATE_DOWN || base == NODE_STATE_FUTURE ||
           state & (NODE_STATE_DRAIN | NODE_STATE_FAIL | NODE_STATE_NO_RESPOND | NODE_STATE_MAINT);
}

static bool load_nodes(json_object *list)
{
    node_info_msg_t *message = NULL;
    if (slurm_load_node(0, &message, SHOWN) != SLURM_SUCCESS || !message)
        return false;
    for (uint32_t i = 0; i < message->record_count; i++) {
        const node_info_t *node = &message->node_array[i];
        json_object *record = add_record(list, node->name);
        put_int(record, "cpus", node->cpus);
        put_int(record, "cores", (int64_t)node->sockets * node->cores);
        put_int(record, "system_cores", node->core_spec_cnt);
        put_int(record, "memory", (int64_t)node->real_memory);
        put_int(record, "system_memory", (int64_t)node->mem_spec_limit);
        put_text(record, "features", node->features);
        put_text(record, "gres", node->gres);
        put_bool(record, "out_of_service", is_out_of_service(node->node_state));
        put_bool(record, "reserved", node->node_state & NODE_STATE_RES);
    }
    slurm_free_node_info_msg(message);
    return true;
}

static bool load_reservations(json_object *list)
{
    reserve_info_msg_t *message = NULL;
    if (slurm_load_reservations(0, &message) != SLURM_SUCCESS || !message)
        return false;
    for (uint32_t i = 0; i < message->record_count; i++) {
        const reserve_info_t *reservation = &message->reservation_array[i];
        json_object *record = add_record(list, reservation->name);
        put_text(record, "partition", reservation->partition);
        if (!(reservation->flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES)))
            put_text(record, "nodes", reservation->node_list);
    }
    slurm_free_reservation_info_msg(message);
    return true;
}

enum fault inventory_load(json_object *call, json_object *reply, struct error *err)
{
    if (!load_partitions(put(reply, "partitions", json_object_new_array())) ||
        !load_nodes(put(reply, "nodes", json_object_new_array())) ||
        (field_bool(call, "reservations") &&
         !load_reservations(put(reply, "reservations", json_object_new_array()))))
        return fault_from_code(errno, NULL, err);
    return FAULT_NONE;
}
