/* gres.h - GPUs in a list of Slurm's generic resources: "gpu:a100:4(S:0-1),nvme:100G". No I/O. */
#pragma once

/* Of all types together. Both functions accept NULL. */
int gres_count_gpus(const char *gres);
/* The list with `count` GPUs in place of those that it has, of the first type that it names. */
char *gres_with_gpus(const char *gres, int count);
