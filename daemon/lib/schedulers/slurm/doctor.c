/* doctor.c - the doctor's check of Slurm, which asks as a campaign would. */
#include "campaign/process.h"
#include "schedulers/slurm/conf.h"
#include "schedulers/slurm/slurm.h"

static void check_smallest_job(const struct scheduler *self, const struct scheduler *chosen,
                               struct examination *examination)
{
    struct resource_request request = BLANK(resource_request);
    request.time = 60;
    struct site site;
    struct error err;
    if (chosen->planner->survey(chosen, &request, examination->arena, &site, &err) == 0 &&
        chosen->planner->check(chosen, &request, &err) == 0)
        diagnose(examination, "slurm", CHECK_OK, NULL,
                 "it answers through %s, and its default partition %s has %d nodes of up to %d "
                 "cores",
                 chosen == self ? "libslurm" : "sbatch", site.partition, site.nodes,
                 site.cores_per_node);
    else if (err.kind == ERROR_INVALID)
        diagnose(examination, "slurm", CHECK_WARNING,
                 "give each campaign what this site requires: slurm.account, slurm.partition "
                 "or slurm.qos",
                 "it would refuse a job of one core with the defaults: %s", err.message);
    else
        diagnose(examination, "slurm", CHECK_FAULT,
                 "try scontrol ping; if that works, start the daemon with the same SLURM_CONF "
                 "and PATH, and if not, tell the administrator",
                 "%s", err.message);
}

void slurm_examine(const struct scheduler *self, struct examination *examination)
{
    struct scheduler_choice choice = scheduler_choose();
    const char *theirs = environment_get(examination->environment, "SLURM_CONF");
    if (theirs && *theirs && !string_equals(theirs, slurm_conf_chosen()) &&
        !string_equals(theirs, slurm_conf_find(&(struct error){0})))
        diagnose(examination, "slurm", CHECK_WARNING, "restart the daemon with that variable",
                 "your SLURM_CONF is %s, which the daemon does not use", theirs);
    if (choice.warning)
        diagnose_error(examination, "slurm", CHECK_WARNING,
                       "build campaignd against this cluster's libslurm, or write `scheduler: "
                       "sbatch`",
                       &choice.note);
    if (choice.scheduler->agent != self->agent) {
        diagnose(examination, "slurm", CHECK_ABSENT,
                 "on a cluster, start the daemon with SLURM_CONF set",
                 "the daemon finds no configuration file, so campaigns run on this machine");
        return;
    }
    check_smallest_job(self, choice.scheduler, examination);
    AUTO_FREE char *srun =
        program_find("srun", environment_get(examination->environment, "PATH"), "/");
    if (!srun)
        diagnose(examination, "slurm", CHECK_WARNING,
                 "add Slurm's commands to PATH, or load them in `setup`",
                 "srun is not in your PATH, and it starts the ranks");
}
