/* rounds.c - decide what a job runs next, and when it ends.
 * Each round gives every open configuration one timed run, in an order drawn from the seed, so
 * that a drift of the machine falls on all of them alike. */
#include "agent/work/work.h"

#include "agent/run/active_run.h"
#include "campaign/clock.h"
#include "core/goals/goal.h"

#include <math.h>

/* The next run may be a little longer than the longest so far. */
#define ESTIMATE_FACTOR 1.1
/* Seconds between looks at the control file during a delay. */
#define DELAY_SLICE 0.25

struct rounds {
    struct job *job;
    uint64_t random;
    struct lease **order;
    size_t count;
    size_t turns; /* taken so far */
    bool fresh;   /* the first has the whole job to itself */
    bool out_of_time;
};

/* SplitMix64: the same order from the same seed, with any C library. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

static void swap(struct lease **order, size_t a, size_t b)
{
    struct lease *kept = order[a];
    order[a] = order[b];
    order[b] = kept;
}

static void draw_order(struct rounds *rounds)
{
    rounds->count = 0;
    /* Profiled runs come last, so that neither they nor the writing of their files disturb a
     * timing. */
    for (enum progress_state stage = PROGRESS_OPEN; stage <= PROGRESS_PROFILING && !rounds->count;
         stage++)
        FOR_EACH (lease, rounds->job->leases)
            if (lease_is_open(lease) && lease->state == stage)
                rounds->order[rounds->count++] = lease;
    for (size_t i = rounds->count; i > 1; i--)
        swap(rounds->order, i - 1, next_random(&rounds->random) % i);
    for (size_t i = 0, front = 0; !rounds->turns && i < rounds->count; i++)
        if (rounds->order[i]->goes_first)
            swap(rounds->order, front++, i);
    /* If the pattern is still wrong, one that is excused would spend a run and stop nothing. */
    for (size_t i = 0, front = 0; !rounds->turns && i < rounds->count; i++)
        if (!rounds->order[i]->excused.count)
            swap(rounds->order, front++, i);
}

/* Warm-ups are of no use unless the timed run after them fits too. */
static bool fits(const struct job *job, const struct lease *lease)
{
    double runs = lease->warmups - lease->warmups_done + 1;
    double needed = runs * fmax(lease->progress.longest * ESTIMATE_FACTOR, lease->delay);
    return clock_monotonic() + needed < job->supervisor.deadline;
}

/* Returns false if the job's time ran out first. */
static bool wait_out_delay(const struct rounds *rounds, double until)
{
    struct supervisor *supervisor = &rounds->job->supervisor;
    double end = fmin(until, supervisor->deadline);
    while (clock_monotonic() < end && !job_reason_to_end(rounds->job))
        supervisor_wait(supervisor, fmin(end - clock_monotonic(), DELAY_SLICE), -1);
    return clock_monotonic() < supervisor->deadline;
}

static void run_out_of_time(struct rounds *rounds, struct lease *lease, bool fresh,
                            const char *what)
{
    rounds->out_of_time = true;
    if (!fresh || !lease_is_open(lease))
        return;
    AUTO_FREE char *error = job_explain_misfit(rounds->job, what);
    job_abandon(rounds->job, lease, error, NULL);
}

/* Its warm-ups, if any are left, and one timed run. A fresh job starts them whatever the
 * estimate, since no later job would have more time. */
static void take_turn(struct rounds *rounds, struct lease *lease, bool fresh)
{
    struct job *job = rounds->job;
    if (!lease->setup && prepare_lease(job, lease) == ENDED_DEADLINE) {
        run_out_of_time(rounds, lease, fresh, "`setup`");
        return;
    }
    for (bool timed = false; !timed && lease->setup;) {
        if (!lease_is_open(lease) || !(fresh || fits(job, lease)))
            return;
        double since = clock_monotonic();
        bool in_time = wait_out_delay(rounds, since + lease->delay);
        if (job_reason_to_end(rounds->job) || !lease_is_open(lease))
            return;
        prepare_refresh(job, lease);
        if (!lease_is_open(lease))
            return;
        timed = lease->warmups_done >= lease->warmups;
        if (!in_time || run_perform(job, lease, since) == ENDED_DEADLINE) {
            run_out_of_time(rounds, lease, fresh,
                            lease->warmups ? "one run with its warm-up" : "one run");
            return;
        }
    }
}

/* Returns whether any configuration had its turn. */
static bool play_round(struct rounds *rounds)
{
    size_t turns_before = rounds->turns;
    for (size_t i = 0; i < rounds->count && !rounds->out_of_time && !job_reason_to_end(rounds->job);
         i++) {
        struct lease *lease = rounds->order[i];
        bool fresh = rounds->fresh && rounds->turns == 0;
        if (!lease_is_open(lease) || !(fresh || fits(rounds->job, lease)))
            continue;
        rounds->turns++;
        take_turn(rounds, lease, fresh);
    }
    return rounds->turns > turns_before;
}

static struct candidate candidate_of(struct leases *leases, const struct lease *lease,
                                     const struct goal *goal, struct arena *lasting)
{
    const struct lease *reference = leases_find(leases, lease->reference);
    AUTO_ARENA struct arena arena = {0};
    struct error ignored;
    const struct spec *spec = goal->eliminates ? lease_spec(leases, lease, &arena, &ignored) : NULL;
    return (struct candidate){
        .position = lease->position,
        .runs = {lease->samples.items, lease->samples.count, NULL},
        .failed = lease->abandoned || lease->state == PROGRESS_GIVEN_UP,
        .reference = (size_t)((reference ? reference : lease) - leases->items),
        .rule = lease->rule,
        .race = spec ? arena_text(lasting, spec->race) : NULL,
        .afresh = spec ? spec->afresh : lease->rule,
    };
}

/* If the job holds the whole goal and its stage is complete, opens and journals the next one. */
static void goal_pursue(struct job *job)
{
    struct leases *leases = &job->leases;
    const struct goal *goal = goals[job->plan.goal.kind];
    if (!goal->next)
        return;
    FOR_EACH (lease, *leases)
        if (lease_is_open(lease) && lease->state == PROGRESS_OPEN)
            return;
    AUTO_ARENA struct arena arena = {0};
    struct candidate *candidates = arena_zeroed(&arena, leases->count, sizeof *candidates);
    for (size_t i = 0; i < leases->count; i++)
        candidates[i] = candidate_of(leases, &leases->items[i], goal, &arena);
    struct next_stage next = goal->next(&job->plan.goal, candidates, leases->count, &arena);
    FOR_EACH (raised, next.rules)
        lease_set_rule(leases_find(leases, raised->configuration), raised->rule);
    /* One line, so that a torn journal cannot make a survivor look dropped. */
    if (next.rules.count)
        journal_write(&job->journal, stage, .rules = next.rules);
}

enum end_reason rounds_run(struct job *job, bool fresh)
{
    AUTO_FREE struct lease **order = xcalloc(job->leases.count, sizeof(struct lease *));
    struct rounds rounds = {
        .job = job, .random = (uint64_t)job->plan.seed, .order = order, .fresh = fresh};
    /* Before the first run and before the end, the control file is read afresh. */
    for (bool idle = true;;) {
        leases_follow_control(&job->leases, idle);
        goal_pursue(job);
        draw_order(&rounds);
        bool played = play_round(&rounds);
        enum end_reason reason = job_reason_to_end(job);
        if (reason)
            return reason;
        if (idle && !played)
            return rounds.count ? END_TIME : END_FINISHED;
        idle = !played;
    }
}
