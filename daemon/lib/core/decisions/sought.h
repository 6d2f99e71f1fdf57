/* sought.h - what a spec seeks in a run's output: its metrics and its expected outputs.
 * Until some run of the campaign has had one of them, a sound run without it more likely shows a
 * mistake in the campaign file than a fault of its own, and stops the campaign. */
#pragma once

#include "model/misses.h"
#include "model/spec.h"

/* The primary metric is sought on its own only if it is a member of a family. */
enum sought_kind { SOUGHT_METRIC, SOUGHT_OUTPUT, SOUGHT_PRIMARY };

struct sought {
    /* The same wherever it is written the same, whatever its placeholders stand for. */
    const char *id;
    enum sought_kind kind;
    const struct metric_definition *metric; /* only of SOUGHT_METRIC */
    size_t position;                        /* of SOUGHT_OUTPUT, in `expect.output` */
};
LIST_OF(sought_list, struct sought);

/* They point into the spec. */
struct sought_list sought_by(const struct spec *spec, struct arena *arena);
const char *sought_id_of(const struct metric_definition *metric, struct arena *arena);
bool sought_is_optional(const struct sought *sought);
