/* toy.c - a whole scheduler, of which the product knows nothing. Its cluster has two nodes of four
 * cores, its jobs are processes of this machine, and its queue is a file in each job's directory.
 */
#include "campaign/files.h"
#include "campaign/process.h"
#include "model/scheduler.h"
#include "schedulers/job_script.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NODES = 2, CORES = 4, PATIENCE = 60 };

static int survey(const struct scheduler *self, const struct resource_request *request,
                  struct arena *arena, struct site *site, struct error *err)
{
    (void)self, (void)request, (void)arena, (void)err;
    *site = (struct site){"playpen", NODES, CORES, CORES, .max_time = 600};
    return 0;
}

static int check(const struct scheduler *self, const struct resource_request *request,
                 struct error *err)
{
    (void)self;
    return string_equals(request->account, "grown-ups")
               ? error_set(err, ERROR_INVALID, "toys are not for grown-ups")
               : 0;
}

/* Lines such as "#TOY threads=2". */
static struct directive_list read_directives(const char *script, struct texts options,
                                             struct arena *arena)
{
    (void)options;
    static const char mark[] = "#TOY ";
    struct directive_list directives = {0};
    for (const char *at = script; at && (at = strstr(at, mark)); at++) {
        char *value =
            arena_keep(arena, xstrndup(at + strlen(mark), strcspn(at, "\n") - strlen(mark)));
        const char *key = strsep(&value, "=");
        *APPEND(arena, &directives) =
            (struct directive){key, value, .start = (size_t)(at - script)};
    }
    return directives;
}

/* Runs bash in the job's directory. */
static int run(const char *directory, char *text, const char *argument, char *const *environment,
               struct error *err)
{
    char *argv[] = {"/usr/bin/env", "-C", (char *)directory, "/bin/bash",
                    "-c",           text, (char *)argument,  NULL};
    AUTO_RESULT struct process_result result = {0};
    return process_run(&(struct process_request){argv, environment, .deadline = PATIENCE}, &result,
                       err);
}

static enum submit_outcome submit(const struct scheduler *self, const struct job_launch *launch,
                                  char id[JOB_ID_SIZE], struct error *err)
{
    (void)self;
    static char starter[] =
        "printf RUNNING >state; (setsid \"$0\" & echo $! >pid; wait $!; "
        "[ -e stolen ] && s=STOLEN || s=DONE; printf $s >new; mv new state) &>job.log &";
    snprintf(id, JOB_ID_SIZE, "toy-%s", launch->name);
    AUTO_FREE char *opening = xformat(
        "#!/bin/bash\nexport TOY_JOB=%s TOY_NODE=teddy TOY_NODES=%d\n", id, launch->request->nodes);
    AUTO_FREE char *script = job_script_write(launch, opening, ENDS_SCRIPT_ALONE, err);
    return script && run(launch->directory, starter, script, launch->environment, err) == 0
               ? SUBMIT_ACCEPTED
               : SUBMIT_LATER;
}

static int query(const struct scheduler *self, struct job_status *jobs, size_t count,
                 struct error *err)
{
    (void)self;
    for (struct job_status *job = jobs; job < jobs + count; job++) {
        AUTO_FREE char *path = path_join(job->directory, "state");
        AUTO_TEXT struct text state = {0};
        job->presence = file_read(path, 0, sizeof job->state, &state, err) < 0 ? PRESENCE_ABSENT
                        : string_equals(state.data, "RUNNING")                 ? PRESENCE_RUNNING
                                                                               : PRESENCE_ENDED;
        job->expected_start = NAN;
        snprintf(job->state, sizeof job->state, "%s", text_string(&state));
    }
    return 0;
}

static int cancel(const struct scheduler *self, const struct job_status *jobs, size_t count,
                  struct error *err)
{
    (void)self;
    for (const struct job_status *job = jobs; job < jobs + count; job++)
        if (job->unwanted &&
            run(job->directory, "[ $(<state) != RUNNING ] || kill $(<pid)", "toy", NULL, err) < 0)
            return -1;
    return 0;
}

static struct job_allocation allocation(struct arena *arena)
{
    (void)arena;
    static const char *nodes[NODES] = {"teddy", "doll"};
    size_t count = string_equals(getenv("TOY_NODES"), "2") ? 2 : 1;
    return (struct job_allocation){"nursery", {nodes, .count = count}, (double)(count * CORES)};
}

static bool describes_job(const char *name, struct named_text_list environment)
{
    (void)environment;
    return string_starts(name, "TOY_");
}

static void detect(const struct scheduler *self, struct scheduler_choice *choice)
{
    if (getenv("NURSERY"))
        choice->scheduler = self;
}

static void examine(const struct scheduler *self, struct examination *examination)
{
    diagnose(examination, self->name, CHECK_OK, NULL, "it is wound up");
}

static const struct mishap mishaps[] = {{"STOLEN", .cause = "a sibling took it"}, {0}};

SCHEDULER(toy) = {
    .name = "toy",
    .title = "Toy",
    .order = 20,
    .allocates = true,
    .launcher = "mpirun",
    .planner = &(const struct planner_side){survey, check, read_directives},
    .daemon = &(const struct daemon_side){submit, query, cancel, .slowest_query = 0.2, mishaps},
    .agent = &(const struct agent_side){{"TOY_JOB", "TOY_NODE"},
                                        allocation,
                                        .describes_job = describes_job},
    .detect = detect,
    .examine = examine,
};
