/* summaries.h - each configuration's figures, as results, exports and metrics have them.
 * References and rankings reach across the campaign, so all its medians come first. */
#pragma once

#include "api/answers/apart.h"
#include "api/http/request.h"

/* Starts as {0}, and is of the request's campaign throughout. */
struct summaries {
    bool lean; /* set by the caller: keep no samples, and read them again for each entry */
    struct readings primary;
    size_t loaded;
    struct peer *peers;
    struct apart apart;
    bool *racing; /* by position: it is in a race that has not ended */
};

#define AUTO_SUMMARIES __attribute__((cleanup(summaries_clear)))
void summaries_clear(struct summaries *summaries);

/* Reads on until the monotonic clock passes `deadline`. Returns whether all are read. */
bool summaries_load(struct summaries *summaries, struct request *request, double deadline);
/* Once they are. The metric `detailed`, unless NULL, gets all the fields of the primary one. */
struct configuration_result summaries_entry(struct summaries *summaries, struct request *request,
                                            struct arena *arena, size_t position,
                                            const char *detailed);

struct widener summaries_widener(struct summaries *summaries, struct request *request);

/* What the entries are of. It points into the campaign. */
struct heading summaries_heading(const struct campaign *campaign);
