/* sizes.h - nodes, ranks, threads and GPUs: complete them, and see that they fit. */
#pragma once

#include "campaign/error.h"
#include "model/request.h"

#include <stdbool.h>

enum size {
    SIZE_NODES,
    SIZE_RANKS,
    SIZE_RANKS_PER_NODE,
    SIZE_THREADS,
    SIZE_GPUS_PER_RANK,
    SIZE_COUNT
};
extern const char *const size_names[SIZE_COUNT];

/* The proper spelling of a size's name, or NULL if `name` is none in any letter case. */
const char *size_name(const char *name);
/* That spelling, or else the name as it is. */
const char *parameter_name(const char *name);

enum { THREADS_AUTO = -1, LARGEST_SIZE = 10 * 1000 * 1000, MOST_GPUS_PER_RANK = 1024 };

/* 0 is "not given". */
struct sizes {
    int nodes, ranks, ranks_per_node, threads, gpus_per_rank;
};

struct placement {
    struct site site;
    bool oversubscribe;
    bool trust_hosts; /* a hostfile's machines are the user's to judge */
};

/* Whether sizes_complete will read the placement. */
bool sizes_need_site(struct sizes given);
/* Fails on a contradiction. */
int sizes_complete(struct sizes *sizes, const struct placement *placement, struct error *err);
int sizes_check_fit(struct sizes sizes, const struct placement *placement, struct error *err);
