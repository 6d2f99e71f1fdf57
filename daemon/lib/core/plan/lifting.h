/* lifting.h - turn sbatch's options into keys of a definition, as the planner has to know the
 * partition, the time and the sizes. */
#pragma once

#include "campaign/json.h"

struct lifted {
    json_object *slurm; /* keys of `slurm` */
    json_object *sizes; /* size to text, for those that are plain numbers */
    json_object *rest;  /* the other options */
};

#define AUTO_LIFTED __attribute__((cleanup(lifted_free)))

struct lifted lifted_create(void);
void lifted_free(struct lifted *lifted);

/* `options` is the node of slurm.options, or NULL. */
int lift_options(struct lifted *lifted, json_object *options, struct error *err);
int lift_script(struct lifted *lifted, const char *script, const char *file, struct error *err);
/* Does nothing if `text` is NULL or no plain number. */
void lift_size(struct lifted *lifted, const char *size, const char *text, const char *place);

/* Gives the definition those sizes as parameters, as far as it leaves room for them. */
void lifted_sizes_apply(json_object *sizes, json_object *definition);
