/* checks.h - what campaigns need of this machine. Each check may block, and adds findings. */
#pragma once

#include "campaign/json.h"

struct examination {
    const char *state_directory, *work_directory;
    char *const *environment; /* the caller's, as jobs would get it */
    const char *root;         /* "" but in tests: goes before the system's own paths */
    json_object *findings;
};

enum health {
    HEALTH_OK,
    HEALTH_ABSENT, /* only some campaigns need it */
    HEALTH_WARNING,
    HEALTH_FAULT,
};

/* `remedy` is NULL only if all is well. */
void finding_add(const struct examination *examination, const char *name, enum health health,
                 const char *remedy, const char *format, ...) PRINTF_LIKE(5);
/* An error's sentence is "CAUSE; REMEDY". `remedy` serves if it is the cause alone. */
void finding_add_error(const struct examination *examination, const char *name, enum health health,
                       const char *remedy, const struct error *err);

/* storage.c */
void check_database(const struct examination *examination);
void check_work_directory(const struct examination *examination);
/* tools.c */
void check_slurm(const struct examination *examination);
void check_mpi(const struct examination *examination);
void check_profilers(const struct examination *examination);
/* lingering.c */
void check_lingering(const struct examination *examination);

/* The judgement of storage.c, apart from its looking. */
struct volume {
    uint32_t type; /* as from statfs */
    double free_bytes;
    bool no_execution;
};

void judge_database(const struct examination *examination, struct volume volume);
void judge_work_directory(const struct examination *examination, struct volume volume,
                          bool on_cluster);
