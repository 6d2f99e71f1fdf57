#include "schedulers/slurm/protocol.h"

#include "model/common.h"

#include <math.h>

const char *const fault_names[FAULT_COUNT] = {"none",     "refused",     "not-now",  "limit",
                                              "no-nodes", "unreachable", "uncertain"};
const char *const call_names[CALL_COUNT] = {"hello", "inventory", "test", "submit", "list", "kill"};

RECORD_TABLE(slurm_partition, SLURM_PARTITION)
RECORD_TABLE(slurm_node, SLURM_NODE)
RECORD_TABLE(slurm_reservation, SLURM_RESERVATION)
RECORD_TABLE(slurm_inventory, SLURM_INVENTORY)
RECORD_TABLE(slurm_job, SLURM_JOB)
RECORD_TABLE(slurm_call, SLURM_CALL)
RECORD_TABLE(slurm_reply, SLURM_REPLY)

const char *request_text(const struct resource_request *request, const char *key)
{
    struct named_text texts[] = {{"partition", request->partition},
                                 {"account", request->account},
                                 {"qos", request->qos},
                                 {"constraint", request->constraint},
                                 {"reservation", request->reservation},
                                 {"exclude", request->exclude}};
    return text_named((struct named_text_list){texts, .count = COUNT_OF(texts)}, key);
}

int request_minutes(const struct resource_request *request)
{
    return request->time > 0 ? (int)fmin(ceil(request->time / 60), INT32_MAX) : 0;
}
