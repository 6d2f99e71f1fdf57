/* stop_reason.h - tell why a pattern has stopped a campaign, and what to type next. */
#pragma once

#include "core/decisions/sought.h"
#include "model/rows.h"

struct stop {
    int64_t campaign, run;
    const struct spec *spec; /* of that run */
    struct miss_list misses; /* its required ones */
    const struct revision *revision;
    bool has_ended; /* no job is left */
};

/* A summary on the first line, and details on the others. The caller frees it. */
char *stop_reason(const struct stop *stop);
