/* cluster.h - a scheduler, a shared file system and agents, as the daemon meets them. */
#pragma once

#include "loop/platform.h"

/* The names of a scheduler that allocates nodes, and of one that does not. */
#define SIMULATED_CLUSTER "simulated-cluster"
#define SIMULATED_MACHINE "simulated-machine"

/* The work directory's part of struct platform. */
int cluster_directory_create(const char *path, struct error *err);
int cluster_file_replace(const char *path, const char *bytes, size_t length, mode_t mode,
                         struct error *err);
int cluster_file_read(const char *path, int64_t offset, size_t limit, struct text *contents,
                      struct error *err);
int cluster_claim_take(const char *directory, const struct claim *claim, struct error *err);
int cluster_claim_read(const char *directory, struct claim *claim, struct arena *arena,
                       struct error *err);
void cluster_file_tail(const char *path, size_t limit, struct text *contents);
char *cluster_copy_agent(const char *agent, const char *work_directory, struct error *err);

/* A successful run that an agent has journaled. Its `time` is its position among all, plus 1. */
struct deed {
    int64_t campaign;
    int job, configuration;
    bool excused; /* its line was damaged, or its scheduler had declared the job gone */
};

const struct deed *cluster_deeds(size_t *count);

void cluster_reboot_login_node(void);
/* Once the daemon has no job left: checks that none is there that would still run anything. */
void cluster_require_no_orphan(void);
void cluster_clear(void);
