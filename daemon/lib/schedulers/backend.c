#include "schedulers/backend.h"

#include "schedulers/libslurm.h"
#include "schedulers/local.h"
#include "schedulers/sbatch/sbatch.h"
#include "schedulers/slurm_conf.h"
#include "campaign/places.h"
#include "campaign/process.h"

#include <stdlib.h>

const struct backend *backend_find(const char *name)
{
    static const struct backend *const backends[] = {&local_backend, &libslurm_backend,
                                                     &sbatch_backend, NULL};
    for (size_t i = 0; backends[i]; i++)
        if (string_equals(name, backends[i]->name))
            return backends[i];
    return NULL;
}

/* Slurm's commands can also find a cluster through DNS, or by a path that was built into them.
 * Trying that would take a minute wherever they are merely installed, so it is left to the user. */
static const struct backend *without_configuration(struct error *note)
{
    AUTO_FREE char *sbatch = program_find("sbatch", getenv("PATH"), "/");
    if (!sbatch || slurm_conf_chosen())
        return &local_backend;
    if (getenv("SLURM_CONF_SERVER")) {
        error_record(note, ERROR_UNAVAILABLE,
                     "jobs go through sbatch, as this cluster has no configuration file for "
                     "libslurm; `scheduler: sbatch` says so outright");
        return &sbatch_backend;
    }
    error_record(note, ERROR_UNAVAILABLE,
                 "runs happen on this machine, as it has %s but no Slurm configuration file; say "
                 "`scheduler: sbatch` if it is a login node, and `scheduler: local` if not",
                 sbatch);
    return &local_backend;
}

const struct backend *backend_default(struct error *note)
{
    struct error err;
    note->message[0] = '\0';
    if (!slurm_conf_find(&err))
        return without_configuration(note);
    /* A build without libslurm is whole: only a helper that is there and fails earns a note. */
    AUTO_FREE char *helper = helper_path("campaign-slurm");
    if (!helper)
        return &sbatch_backend;
    if (libslurm_greet(&err) == 0)
        return &libslurm_backend;
    error_record(note, err.kind, "jobs go through sbatch, because %s", err.message);
    return &sbatch_backend;
}
