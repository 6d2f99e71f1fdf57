#include "doctor/checks.h"

#include "campaign/files.h"
#include "campaign/process.h"
#include "launch/mpi.h"
#include "profilers/profiler.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

/* ---- The file systems of the database and of the work directory ---- */

#define LEAST_FREE_BYTES 1e9

enum reach { REACH_UNKNOWN, REACH_MEMORY, REACH_MACHINE, REACH_CLUSTER };

static const struct file_system {
    uint32_t type;
    enum reach reach;
    const char *name;
} file_systems[] = {
    {0x01021994, REACH_MEMORY, "tmpfs"},    {0x858458f6, REACH_MEMORY, "ramfs"},
    {0x0000ef53, REACH_MACHINE, "ext4"},    {0x58465342, REACH_MACHINE, "XFS"},
    {0x9123683e, REACH_MACHINE, "Btrfs"},   {0x2fc12fc1, REACH_MACHINE, "ZFS"},
    {0x794c7630, REACH_MACHINE, "overlay"}, {0x00006969, REACH_CLUSTER, "NFS"},
    {0x0bd00bd0, REACH_CLUSTER, "Lustre"},  {0x47504653, REACH_CLUSTER, "GPFS"},
    {0x19830326, REACH_CLUSTER, "BeeGFS"},  {0x00c36400, REACH_CLUSTER, "CephFS"},
    {0xaad7aaea, REACH_CLUSTER, "PanFS"},   {0x5346414f, REACH_CLUSTER, "AFS"},
    {0xff534d42, REACH_CLUSTER, "CIFS"},    {0xfe534d42, REACH_CLUSTER, "SMB"},
    {0x65735546, REACH_UNKNOWN, "FUSE"},
};

static struct file_system file_system_of(struct volume volume)
{
    for (size_t i = 0; i < COUNT_OF(file_systems); i++)
        if (file_systems[i].type == volume.type)
            return file_systems[i];
    return (struct file_system){.name = "a file system that is not known here"};
}

static void report_room(struct examination *examination, const char *name, const char *path,
                        struct volume volume, const char *remedy)
{
    bool tight = volume.free_bytes < LEAST_FREE_BYTES;
    diagnose(examination, name, tight ? CHECK_WARNING : CHECK_OK, tight ? remedy : NULL,
             "%s is on %s, with %s%.1f GB free", path, file_system_of(volume).name,
             tight ? "only " : "", volume.free_bytes / 1e9);
}

void judge_database(struct examination *examination, struct volume volume)
{
    const char *path = examination->state_directory;
    struct file_system kind = file_system_of(volume);
    if (kind.reach == REACH_MEMORY)
        diagnose(examination, "database", CHECK_WARNING,
                 "move it to a disk, with campaignctl backup and then campaignd --state-dir "
                 "DIR --restore FILE",
                 "%s is on %s, so a reboot loses every result", path, kind.name);
    if (kind.reach == REACH_CLUSTER)
        diagnose(examination, "database", CHECK_WARNING,
                 "if this node has a disk that lasts, put --state-dir there and keep "
                 "--work-dir; otherwise run campaignctl backup regularly",
                 "%s is on %s, so the daemon stalls whenever that does", path, kind.name);
    report_room(examination, "database", path, volume, "remove old backups, or make other room");
}

void judge_work_directory(struct examination *examination, struct volume volume, bool on_cluster)
{
    const char *path = examination->work_directory;
    struct file_system kind = file_system_of(volume);
    if (volume.no_execution)
        diagnose(examination, "work-directory", CHECK_FAULT,
                 "choose a --work-dir that allows programs",
                 "%s is mounted noexec, so no job can start its agent", path);
    if (on_cluster && (kind.reach == REACH_MEMORY || kind.reach == REACH_MACHINE))
        diagnose(examination, "work-directory", CHECK_WARNING,
                 "choose a shared --work-dir, unless campaignctl doctor --probe succeeds",
                 "compute nodes see %s only if this machine exports it", path);
    report_room(examination, "work-directory", path, volume,
                "see what campaignctl prune --older-than 30d --dry-run would free");
}

/* Whoever can rename a directory on the way can put their own files in the place of ours. */
static void check_parents(struct examination *examination, const char *name, const char *path)
{
    AUTO_FREE char *parent = realpath(path, NULL);
    for (char *slash; parent && (slash = strrchr(parent, '/')) && slash != parent;) {
        struct stat status;
        *slash = '\0';
        if (stat(parent, &status) < 0 || (status.st_mode & S_ISVTX) || !others_can_write(&status))
            continue;
        diagnose(examination, name, CHECK_WARNING,
                 "have chmod +t or chmod go-w run on it, or choose another place",
                 "others can write to %s, and so could replace what is below it and have "
                 "programs run as you",
                 parent);
        return;
    }
}

/* Only a synced write meets a quota, or a server that has turned read-only. */
static bool inspect(struct examination *examination, const char *name, const char *path,
                    struct volume *volume)
{
    static const char block[4096];
    AUTO_FREE char *trial = xformat("%s/.doctor-%d", path, getpid());
    struct statfs status;
    struct error err;
    if ((statfs(path, &status) < 0 && error_errno(&err, "cannot use %s", path)) ||
        file_replace(trial, block, sizeof block, 0600, &err) < 0) {
        diagnose(examination, name, CHECK_FAULT,
                 "check that it is mounted, writable and within your quota", "%s", err.message);
        return false;
    }
    unlink(trial);
    check_parents(examination, name, path);
    *volume = (struct volume){.type = (uint32_t)status.f_type,
                              .free_bytes = (double)status.f_bavail * (double)status.f_bsize,
                              .no_execution = status.f_flags & ST_NOEXEC};
    return true;
}

void check_database(struct examination *examination)
{
    struct volume volume;
    if (inspect(examination, "database", examination->state_directory, &volume))
        judge_database(examination, volume);
}

void check_work_directory(struct examination *examination)
{
    struct volume volume;
    if (inspect(examination, "work-directory", examination->work_directory, &volume))
        judge_work_directory(examination, volume, scheduler_choose().scheduler->allocates);
}

/* ---- Whether the daemon, in whose control group we are, outlives its user's last session ---- */

enum { LARGEST_CGROUPS = 16 * 1024 };

void check_lingering(struct examination *examination)
{
    struct error ignored;
    AUTO_TEXT struct text groups = {0};
    AUTO_FREE char *own = xformat("%s/proc/self/cgroup", examination->root);
    file_read(own, 0, LARGEST_CGROUPS, &groups, &ignored);
    const struct passwd *user = getpwuid(geteuid());
    AUTO_FREE char *mark =
        xformat("%s/var/lib/systemd/linger/%s", examination->root, user ? user->pw_name : "?");
    bool lingers = access(mark, F_OK) == 0;
    bool in_service = strstr(text_string(&groups), "/user@");
    bool in_session = strstr(text_string(&groups), "/session-");
    if (!in_service && !in_session)
        diagnose(examination, "lingering", CHECK_OK, NULL,
                 "it is not needed, as the daemon belongs to no login session of systemd");
    else if (in_service && lingers)
        diagnose(examination, "lingering", CHECK_OK, NULL,
                 "it is on, so the daemon goes on after you log out");
    else if (in_service)
        diagnose(examination, "lingering", CHECK_WARNING,
                 "run loginctl enable-linger; if the site forbids that, ask for the system "
                 "unit campaignd@.service",
                 "it is off, so the daemon and its local jobs end when you log out");
    else
        diagnose(examination, "lingering", CHECK_WARNING,
                 lingers ? "stop it, and run systemctl --user enable --now campaignd"
                         : "stop it, and run loginctl enable-linger and systemctl --user "
                           "enable --now campaignd",
                 "the daemon belongs to a login session, at whose end some sites kill it%s",
                 lingers ? "" : ", and a socket in /run/user goes with your last session");
}

/* ---- MPI and the profilers, asked as a campaign would ask them ---- */

enum { VERSION_SECONDS = 10 };

static char *find(struct examination *examination, const char *name)
{
    return program_find(name, environment_get(examination->environment, "PATH"), "/");
}

static void check_plugin(struct examination *examination, enum mpi_family family)
{
    const struct scheduler *scheduler = scheduler_choose().scheduler;
    AUTO_FREE char *srun =
        string_equals(scheduler->launcher, "srun") ? find(examination, "srun") : NULL;
    const char *plugin =
        mpi_wanted_plugin(&(struct mpi_linkage){.family = family}, examination->environment);
    if (!srun || !plugin || !scheduler->daemon->connect)
        return;
    AUTO_STRINGS struct strings environment = {0};
    scheduler->daemon->connect(examination->environment, &environment);
    struct mpi_cache cache = {0};
    if (!mpi_plugin_offered(&cache, srun, environment.items, plugin))
        diagnose(examination, "mpi", CHECK_WARNING,
                 "write `launcher: mpirun`, or ask the administrator for that plugin",
                 "srun has no --mpi=%s, which this MPI needs to start its ranks", plugin);
    mpi_cache_clear(&cache);
}

void check_mpi(struct examination *examination)
{
    AUTO_FREE char *name =
        mpi_choose_launcher(&(struct mpi_linkage){0}, examination->environment, "/");
    AUTO_FREE char *path = name ? find(examination, name) : NULL;
    if (!path) {
        diagnose(examination, "mpi", CHECK_ABSENT,
                 "for MPI programs, load its module before you submit, or in `setup`",
                 "neither mpirun nor mpiexec is in your PATH");
        return;
    }
    struct process_request request = {.argv = (char *[]){path, "--version", NULL},
                                      .environment = examination->environment,
                                      .deadline = VERSION_SECONDS};
    AUTO_RESULT struct process_result result = {0};
    struct error err = {0};
    if (process_run(&request, &result, &err) < 0 || !process_succeeded(&result)) {
        diagnose(examination, "mpi", CHECK_FAULT,
                 "load its module, so that it finds its libraries, or choose another MPI",
                 "%s --version %s: %s%.300s", path, result.timed_out ? "hangs" : "fails",
                 err.message, text_string(&result.errors));
        return;
    }
    enum mpi_family family = mpi_of_launcher(path);
    diagnose(examination, "mpi", CHECK_OK, NULL, "%s works, and belongs to %s", path,
             family ? mpi_family_names[family] : "an MPI that is not known here");
    check_plugin(examination, family);
}

void check_profilers(struct examination *examination)
{
    struct profiler_site site = {examination->environment, "/", .arena = examination->arena};
    struct profile_settings settings = BLANK(profile_settings);
    for (settings.tool = TOOL_PERF; settings.tool < TOOL_CUSTOM; settings.tool++) {
        const char *tool = profile_tool_names[settings.tool];
        AUTO_FREE char *program = find(examination, tool);
        struct profiler_choice choice;
        struct error err;
        if (profiler_choose(&site, &settings, &choice, &err) == 0)
            diagnose(examination, tool, CHECK_OK, NULL, "%s can be used",
                     choice.program ? choice.program : "it");
        else
            diagnose_error(examination, tool, program ? CHECK_WARNING : CHECK_ABSENT,
                           "load it in `setup`", &err);
    }
}
