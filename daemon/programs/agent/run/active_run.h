/* active_run.h - one run of a configuration, from its `begin` in the journal to its `run`, as its
 * steps share it. Each file below calls only those that follow it. */
#pragma once

#include "agent/job/recipe.h"

#include <sys/stat.h>

#define UNTIMED_ADVICE                                                                             \
    "the command left its work running in the background, where it is not timed; end it with "     \
    "`wait`, or start a mere helper in `before_each`"

struct active_run {
    struct job *job;
    struct lease *lease;
    struct recipe *recipe;
    struct arena arena;
    struct run record;
    struct findings findings;
    const char *directory; /* its own, which it may not need */
    pid_t keeper;

    /* Of its command. */
    struct ending ending;
    struct rank_records ranks; /* with none if nothing is known of them */
    bool is_untimed;           /* its work went on in the background, after its time was taken */

    /* What it and `after_each` have written. */
    struct harvest harvest;
    struct run_evidence evidence;
    bool was_read;

    enum ending_kind cut; /* what interrupted it */
    bool in_outage;       /* see outage_find */
    struct error failure;
    const char *failure_output;
    struct excerpt output, errors;

    /* Of a profiled run. */
    char *const *profiled_command; /* in place of each rank's */
    bool profiler_starts_ranks, profile_is_recorded;
    double profile_timeout;
    const char *profile, *stacks; /* as the journal has them */
    struct findings counted;      /* to replace the findings, once those have been judged */
};

/* ---- run.c ---- */

/* Performs the next run of a prepared lease, and records it there. `since` is when its delay began,
 * on the monotonic clock. Returns ENDED_DEADLINE if the job's time ran out meanwhile. */
enum ending_kind run_perform(struct job *job, struct lease *lease, double since);

/* ---- misses.c ---- */

/* Adds to the finished run's line in the journal, and may end the job. */
void misses_note(struct active_run *run, struct run_event *event);
/* Whether any run of the campaign is known to have given the metric. */
bool misses_has_matched(const struct active_run *run, const struct metric_definition *metric);

/* ---- prepare.c ---- */

/* Runs its `setup`, checks what it needs, and journals `prepared` or `abandon`. If the setup is
 * cut short it journals neither, and returns how that ended. */
enum ending_kind prepare_lease(struct job *job, struct lease *lease);

/* Before each run: if any of its files has changed, turns to the copies or abandons it. */
void prepare_refresh(struct job *job, struct lease *lease);
/* After each run: fails if that may not have measured what was submitted. */
int prepare_review(struct job *job, struct lease *lease, bool succeeded, struct error *err);

/* ---- stage.c ---- */

/* Fills the run's own directory. Returns false if that fails the run. */
bool stage_fill(struct active_run *run);
/* Removes what `stage.keep` does not name. */
void stage_prune(struct active_run *run);

/* ---- checkpoint.c ---- */

/* The file under `checkpoint`, as the run has inherited it. */
struct checkpoint {
    const char *name, *path; /* NULL if there is none */
    struct stat status;
};

/* Before staging and `before_each`. */
struct checkpoint checkpoint_find(struct active_run *run);
/* After them: fails the run unless they have renewed or removed it. */
bool checkpoint_is_own(struct active_run *run, const struct checkpoint *inherited);

/* ---- profile.c ---- */

/* Checks the configuration's profiler on this node, before its first run in the job. One that
 * cannot be used costs the profile, or the configuration if no timed run has been spent on it. */
void profile_check(struct job *job, struct lease *lease, const struct recipe *recipe);
/* Executes the run's command under the profiler, and reduces what that recorded. */
void profile_execute(struct active_run *run);
/* After the verdict: makes the events that were counted the run's metrics. */
void profile_conclude(struct active_run *run);

/* ---- execute.c ---- */

/* The timed step: starts the command, watches its ranks and reads what it wrote. */
void execute_command(struct active_run *run);

/* ---- observe.c ---- */

/* Turns what is known of the finished command into the run's outcome, its details and metrics, and
 * warnings about its placement. */
void observe_command(struct active_run *run);
/* To the nanosecond, which keeps the journal short. */
double observe_round(double seconds);

/* ---- status.c ---- */

struct exit_report {
    int status;               /* the command's, as from waitpid, or 0 if that is accepted */
    const char *failure;      /* a sentence on what has failed within it, or NULL */
    struct integers statuses; /* each that counts, once */
    bool ended_freely;        /* all its parts did, so nothing but their statuses can fail it */
    bool was_aborted;         /* its launcher lost time over a rank's status */
};

struct exit_report status_review(struct active_run *run);
void status_record(const struct active_run *run, const struct exit_report *report,
                   struct run_details *details);

/* ---- verdict.c ---- */

/* Right before the command. */
void verdict_begin(struct active_run *run);
/* After the command, and after `after_each`: reads what that step has written, even if it failed.
 */
void verdict_read(struct active_run *run);
/* Fails the run if it has not shown what it has to. */
void verdict_give(struct active_run *run);

/* ---- outcome.c ---- */

/* Tells from a failed run's error output whether the cluster failed it, and if so leaves a sentence
 * with the launcher's words. A launcher may give up minutes before the scheduler ends the job, and
 * meanwhile each configuration would use up its failures. */
enum outage outage_find(const struct scheduler *scheduler, const char *errors, struct error *cause);
/* Whether this process was stopped and continued since the last call. */
bool outage_was_suspended(void);

/* A process in the run's directory and environment, with the job's logs and the run's time-out. */
struct task run_task(const struct active_run *run, const char *path, char *const *argv);

/* The run's output is that of the step at hand from here on. */
void run_begin_output(struct active_run *run);
void run_extend_output(struct active_run *run);

/* The first failure stands. After any, the run is not sound. */
void run_fail(struct active_run *run, enum run_outcome outcome, const struct error *cause);
/* Ends the ranks that a launcher which ended so may have left on the job's nodes. */
void run_end_steps(struct active_run *run, const struct ending *ending);
/* Takes in how one step ended, and returns whether it succeeded. `failure`, unless NULL, says what
 * failed within it, whatever its status. */
bool run_conclude(struct active_run *run, const char *what, const char *failure,
                  struct ending *ending);
