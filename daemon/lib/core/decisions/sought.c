#include "core/decisions/sought.h"

#include "campaign/table.h"
#include "core/definition/metric.h"

#include <inttypes.h>

static const char *id_of(const char *text, struct arena *arena)
{
    return arena_format(arena, "%016" PRIx64, hash_bytes(text, strlen(text)));
}

const char *sought_id_of(const struct metric_definition *metric, struct arena *arena)
{
    AUTO_FREE char *definition = record_dump(metric_definition, metric);
    return id_of(definition, arena);
}

struct sought_list sought_by(const struct spec *spec, struct arena *arena)
{
    struct sought_list all = {0};
    for (size_t i = 0; i < spec->metrics.count; i++) {
        const struct metric_definition *metric = &spec->metrics.items[i];
        *APPEND(arena, &all) =
            (struct sought){sought_id_of(metric, arena), SOUGHT_METRIC, .metric = metric};
    }
    for (size_t i = 0; i < spec->expect.output.count; i++)
        *APPEND(arena, &all) = (struct sought){id_of(spec->expect.output.items[i], arena),
                                               SOUGHT_OUTPUT, .position = i};
    if (!FIND(spec->metrics, spec->primary) && !FIND(built_in_metrics, spec->primary))
        *APPEND(arena, &all) =
            (struct sought){id_of(arena_format(arena, "primary\n%s", spec->primary), arena),
                            .kind = SOUGHT_PRIMARY};
    return all;
}

bool sought_is_optional(const struct sought *sought)
{
    return sought->metric && sought->metric->optional;
}
