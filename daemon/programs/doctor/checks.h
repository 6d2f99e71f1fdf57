/* checks.h - what campaigns need of this machine. Each check may block, and adds diagnoses. */
#pragma once

#include "model/scheduler.h"

void check_database(struct examination *examination);
void check_work_directory(struct examination *examination);
void check_mpi(struct examination *examination);
void check_profilers(struct examination *examination);
void check_lingering(struct examination *examination);

/* The judgement of a file system, apart from the looking. */
struct volume {
    uint32_t type; /* as from statfs */
    double free_bytes;
    bool no_execution;
};

void judge_database(struct examination *examination, struct volume volume);
void judge_work_directory(struct examination *examination, struct volume volume, bool on_cluster);
