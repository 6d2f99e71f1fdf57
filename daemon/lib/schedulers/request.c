#include "schedulers/request.h"

#include <math.h>

enum { MOST_CPUS_PER_NODE = 65533 };

char *option(json_object *object, const char *key)
{
    const char *value = field_text(object, key);
    return value && *value ? (char *)value : NULL;
}

int request_minutes(json_object *request)
{
    double seconds = field_number(request, "time");
    return seconds > 0 ? (int)fmin(ceil(seconds / 60), INT32_MAX) : 0;
}

int request_check_size(json_object *request, struct error *err)
{
    long long nodes = field_int(request, "nodes", 1);
    long long cpus = field_int(request, "cpus_per_node", 1);
    if (nodes < 1 || cpus < 1 || cpus > MOST_CPUS_PER_NODE || nodes > INT32_MAX / cpus)
        return error_set(err, ERROR_INVALID, "no Slurm job can have %lld nodes of %lld CPUs", nodes,
                         cpus);
    return 0;
}

json_object *request_copy(json_object *request)
{
    json_object *copy = NULL;
    if (!request || json_object_deep_copy(request, &copy, NULL) < 0)
        return json_object_new_object();
    return copy;
}
