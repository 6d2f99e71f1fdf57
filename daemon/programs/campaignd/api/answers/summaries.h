/* summaries.h - each configuration's figures, as results, exports and metrics have them.
 * References and rankings reach across the campaign, so all its medians come first. */
#pragma once

#include "api/answers/apart.h"
#include "api/http/request.h"

/* Starts as {0}, and is of the request's campaign throughout. */
struct summaries {
    bool lean;         /* set by the caller: keep no samples, and read them again for each entry */
    bool every_member; /* set by the caller: entries have all members, and not only those asked for
                        */
    struct readings primary;
    size_t loaded;
    struct peer *peers;
    struct apart apart;
    bool *racing; /* by position: it is in a race that has not ended */
    /* After summaries_turn_to: */
    struct readings other; /* none for a family */
    struct peer *other_peers;
    struct settings other_settings;
};

#define AUTO_SUMMARIES __attribute__((cleanup(summaries_clear)))
void summaries_clear(struct summaries *summaries);

/* Reads on until the monotonic clock passes `deadline`. Returns whether all are read. */
bool summaries_load(struct summaries *summaries, struct request *request, double deadline);
/* Once they are, and unless lean: from now on, entries' speed-ups, ranks and certainty are of this
 * metric. A family has none. The references stay those of the primary metric. */
void summaries_turn_to(struct summaries *summaries, struct request *request, const char *metric);
/* Once they are. The metric `detailed`, unless NULL, gets all the fields of the primary one. If it
 * is a family, the entry has its members. */
struct configuration_result summaries_entry(struct summaries *summaries, struct request *request,
                                            struct arena *arena, size_t position,
                                            const char *detailed);

struct widener summaries_widener(struct summaries *summaries, struct request *request);

/* What the entries are of. It points into the campaign. */
struct heading summaries_heading(struct arena *arena, const struct campaign *campaign);
