/* conf.c - whether this machine belongs to a Slurm cluster. */
#include "schedulers/slurm/slurm.h"

#include "campaign/process.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const usual_places[] = {
    "/etc/slurm/slurm.conf",     "/etc/slurm-llnl/slurm.conf", "/usr/local/etc/slurm.conf",
    "/opt/slurm/etc/slurm.conf", "/run/slurm/conf/slurm.conf", /* the copy on a node of a
                                                                  "configless" cluster */
};

static bool is_readable_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, R_OK) == 0;
}

const char *slurm_conf_chosen(void)
{
    const char *chosen = getenv("SLURM_CONF");
    return chosen && *chosen ? chosen : NULL;
}

void slurm_conf_impose(char *const *environment, struct strings *result)
{
    for (char *const *entry = environment; entry && *entry; entry++)
        if (!string_starts(*entry, "SLURM_CONF=") && !string_starts(*entry, "SLURM_CONF_SERVER="))
            strings_add(result, *entry);
    const char *conf = slurm_conf_chosen();
    const char *server = getenv("SLURM_CONF_SERVER");
    AUTO_FREE char *absolute = conf && *conf != '/' ? realpath(conf, NULL) : NULL;
    if (conf)
        environment_set(result, "SLURM_CONF", absolute ? absolute : conf);
    if (server)
        environment_set(result, "SLURM_CONF_SERVER", server);
}

const char *slurm_conf_find(struct error *err)
{
    const char *chosen = slurm_conf_chosen();
    if (chosen) {
        if (is_readable_file(chosen))
            return chosen;
        error_record(err, ERROR_INVALID,
                     "the daemon's SLURM_CONF names %s, which is not a readable file; restart "
                     "campaignd with the right path, or use `scheduler: local`",
                     chosen);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(usual_places); i++)
        if (is_readable_file(usual_places[i]))
            return usual_places[i];
    error_record(err, ERROR_INVALID,
                 "this machine has no Slurm configuration, such as %s; start campaignd with "
                 "SLURM_CONF set, or use `scheduler: sbatch` on a cluster that has no such file, "
                 "or else `scheduler: local`",
                 usual_places[0]);
    return NULL;
}

/* ---- The doctor's check, which asks as a campaign would ---- */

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
