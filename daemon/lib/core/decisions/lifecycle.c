#include "core/decisions/lifecycle.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

/* In seconds. */
enum {
    FIRST_RETRY = 1,
    LONGEST_RETRY = 60,
    /* A controller that wakes up takes a submission and our query in any order. */
    ARRIVAL = 1,
    /* A network file system may show a job's last lines well after the job has gone. If that went
     * well, they are sure to exist, and worth the longest that NFS caches a file's size. */
    GRACE = 10,
    GRACE_IF_COMPLETED = 60,
    /* A job that has said its last counts against max_jobs until it leaves the queue, but an
     * epilogue that hangs must not hold up the campaign. */
    LINGER = 30,
    /* Only the scheduler knows who sent a signal, and whether the campaign is to pause. */
    LINGER_IF_SIGNALLED = 300,
};
/* Of more than a few jobs, only those that the scheduler calls running are visited. */
enum { FEW_JOBS = 32, VISITS_PER_SECOND = 100 };

#define TO(phase) (1U << PHASE_##phase)
#define LEFT (TO(GONE) | TO(UNFOUND))
/* The events that change no phase: in any, and in one that has visits. */
#define ANY(p) [EVENT_TIMER] = TO(p), [EVENT_ORDER] = TO(p), [EVENT_FAILURE] = TO(p)
#define VISITED(p) ANY(p), [EVENT_VISIT] = TO(p), [EVENT_FINDINGS] = TO(p)

/* clang-format off */
const unsigned job_transitions[PHASE_COUNT][EVENT_KIND_COUNT] = {
    [PHASE_WAITING] = {ANY(WAITING),
        [EVENT_TURN] = TO(SUBMITTING),
        [EVENT_LAUNCH] = TO(WAITING),
        [EVENT_COMMIT] = TO(ENDED)},
    [PHASE_SUBMITTING] = {ANY(SUBMITTING),
        [EVENT_LAUNCH] = TO(SUBMITTING),
        [EVENT_SUBMISSION] = TO(SUBMITTING) | TO(WAITING) | TO(SUBMITTED),
        [EVENT_COMMIT] = TO(ENDED)},
    [PHASE_ADOPTED] = {ANY(ADOPTED),
        [EVENT_VISIT] = TO(SUBMITTED)},
    [PHASE_SUBMITTED] = {VISITED(SUBMITTED),
        [EVENT_ANSWER] = TO(SUBMITTED) | TO(MISSING) | LEFT,
        [EVENT_SILENCE] = TO(SUBMITTED),
        [EVENT_COMMIT] = TO(SUBMITTED) | TO(LINGERING) | TO(ENDED)},
    [PHASE_MISSING] = {VISITED(MISSING),
        [EVENT_ANSWER] = TO(MISSING) | TO(SUBMITTED) | LEFT,
        [EVENT_SILENCE] = TO(MISSING),
        [EVENT_COMMIT] = TO(MISSING) | TO(LINGERING)},
    [PHASE_UNFOUND] = {ANY(UNFOUND),
        [EVENT_VISIT] = TO(UNFOUND),
        [EVENT_FINDINGS] = TO(UNFOUND) | TO(SUBMITTED),
        [EVENT_COMMIT] = TO(UNFOUND) | TO(ENDED)},
    [PHASE_LINGERING] = {VISITED(LINGERING),
        [EVENT_ANSWER] = TO(LINGERING) | LEFT,
        [EVENT_SILENCE] = TO(UNHEARD),
        [EVENT_COMMIT] = TO(LINGERING) | TO(ENDED)},
    [PHASE_UNHEARD] = {VISITED(UNHEARD),
        [EVENT_ANSWER] = TO(LINGERING) | LEFT,
        [EVENT_SILENCE] = TO(UNHEARD),
        [EVENT_COMMIT] = TO(UNHEARD) | TO(ENDED)},
    [PHASE_GONE] = {VISITED(GONE),
        [EVENT_COMMIT] = TO(GONE) | TO(ENDED)},
};
/* clang-format on */

struct job_life job_begin(const struct scheduler *scheduler, enum job_phase phase, double now)
{
    assert(phase <= PHASE_ADOPTED);
    return (struct job_life){.phase = phase,
                             .control = phase == PHASE_ADOPTED ? CONTROL_STALE : CONTROL_CURRENT,
                             .stirred = now,
                             .facts.scheduler = scheduler};
}

bool job_is_unsubmitted(const struct job_life *life)
{
    return life->phase == PHASE_WAITING || life->phase == PHASE_SUBMITTING;
}

bool job_is_watched(const struct job_life *life)
{
    return job_transitions[life->phase][EVENT_ANSWER];
}

bool job_is_unwanted(const struct job_life *life)
{
    return life->cancellation == CANCEL_DUE && *life->status.id;
}

static bool has_left(enum job_phase phase)
{
    return phase == PHASE_GONE || phase == PHASE_UNFOUND;
}

static bool lingers(const struct job_life *life)
{
    return life->phase == PHASE_LINGERING || life->phase == PHASE_UNHEARD;
}

static void cancel(struct job_life *life, struct job_effects *effects)
{
    if (life->cancellation != CANCEL_NONE)
        return;
    life->cancellation = CANCEL_DUE;
    effects->actions |= DO_QUERY;
}

static void suffer(struct job_life *life, enum setback setback, struct job_effects *effects)
{
    life->setback = setback;
    life->retry_wait = fmin(fmax(life->retry_wait * 2, FIRST_RETRY), LONGEST_RETRY);
    effects->actions |= DO_COMPLAIN;
    effects->wake = setback == SETBACK_FAULT ? life->retry_wait : NAN;
}

static void recover(struct job_life *life)
{
    life->setback = SETBACK_NONE;
    life->retry_wait = 0;
}

/* ---- Submitting ---- */

/* For a job that the scheduler is known not to have. */
static void abandon(const char *refusal, struct job_effects *effects)
{
    effects->actions |= DO_SETTLE;
    effects->facts = (struct job_facts){.refusal = refusal, .withdrawn = true};
}

static void on_launch(struct job_life *life, const struct job_row *job, struct job_effects *effects)
{
    if (job->stop != STOP_NONE) {
        abandon(NULL, effects);
        return;
    }
    life->control = CONTROL_CURRENT;
    if (life->phase == PHASE_SUBMITTING)
        effects->actions |= DO_SUBMIT;
}

static void on_submission(struct job_life *life, const struct job_event *event, struct arena *arena,
                          struct job_effects *effects)
{
    enum submit_outcome outcome = event->submission.outcome;
    if (event->submission.unwritable) {
        suffer(life, SETBACK_FAULT, effects);
    } else if (outcome == SUBMIT_LATER) {
        suffer(life, SETBACK_NO_ROOM, effects);
        life->phase = PHASE_WAITING;
        effects->actions |= DO_PASS_TURN;
    } else if (outcome == SUBMIT_REFUSED) {
        abandon(event->error, effects);
        return;
    } else {
        /* One that may have been accepted is never sent again: it is found, or its claim taken. */
        if (outcome == SUBMIT_ACCEPTED)
            snprintf(life->status.id, sizeof life->status.id, "%s", event->submission.id);
        else
            life->facts.unanswered =
                arena_format(arena, "its submission was lost: %s", event->error);
        recover(life);
        life->phase = PHASE_SUBMITTED;
        life->stirred = event->now;
        effects->actions |= DO_PASS_TURN | DO_QUERY;
    }
    if (life->phase == PHASE_SUBMITTED || life->control == CONTROL_STALE)
        effects->wake = 0;
}

/* ---- The scheduler's word ---- */

static enum job_phase phase_by_answer(const struct job_life *life, const struct job_event *event)
{
    const struct job_status *status = event->answer.status;
    bool has_arrived = *status->id || event->answer.after_start;
    enum job_phase left = has_arrived ? PHASE_GONE : PHASE_UNFOUND;
    if (status->presence == PRESENCE_PENDING || status->presence == PRESENCE_RUNNING)
        return lingers(life) ? PHASE_LINGERING : PHASE_SUBMITTED;
    if (status->presence == PRESENCE_ENDED || *status->id || !life->facts.scheduler->allocates)
        return left;
    if (lingers(life))
        return has_arrived ? PHASE_GONE : PHASE_LINGERING;
    return life->phase == PHASE_MISSING && event->now - life->noticed >= ARRIVAL ? left
                                                                                 : PHASE_MISSING;
}

static bool reads_the_same(const struct job_status *a, const struct job_status *b)
{
    return string_equals(a->reason, b->reason) &&
           (a->expected_start == b->expected_start ||
            (isnan(a->expected_start) && isnan(b->expected_start)));
}

static void on_answer(struct job_life *life, const struct job_event *event,
                      struct job_effects *effects)
{
    const struct job_status *status = event->answer.status;
    bool pending = status->presence == PRESENCE_PENDING;
    bool changed =
        status->presence != life->status.presence || !string_equals(status->id, life->status.id);
    bool news = changed || !reads_the_same(status, &life->status);
    enum job_phase phase = phase_by_answer(life, event);
    if (phase != life->phase && (phase == PHASE_MISSING || has_left(phase)))
        life->noticed = event->now;
    life->phase = phase;
    life->status = *status;
    life->status.key = life->status.directory = NULL;

    /* A requeued job's claim is taken, so a second start would do nothing. */
    life->facts.requeued |= pending && event->answer.after_start;
    /* A controller that crashes may forget a cancellation. */
    if (pending && (life->cancellation != CANCEL_NONE || life->facts.requeued))
        life->cancellation = CANCEL_DUE;
    else if (status->unwanted && event->answer.cancelled)
        life->cancellation = CANCEL_SENT;

    if (!has_left(phase) && job_is_unwanted(life) && !status->unwanted)
        effects->actions |= DO_QUERY;
    else if (!has_left(phase) && news && life->setback == SETBACK_NONE)
        effects->actions |= DO_SHOW_STATUS;
    if (changed || has_left(phase)) {
        life->stirred = event->now;
        effects->wake = 0;
    }
}

/* ---- Visits ---- */

static void on_visit(struct job_life *life, const struct job_event *event,
                     struct job_effects *effects)
{
    const struct job_row *job = event->job;
    if (life->phase == PHASE_ADOPTED) {
        life->phase = PHASE_SUBMITTED;
        life->claim = job->state == JOB_SUBMITTING ? CLAIM_IN_DOUBT : CLAIM_OPEN;
        snprintf(life->status.id, sizeof life->status.id, "%s", job->scheduler_id);
        effects->actions |= DO_QUERY;
    }
    if (job->start)
        life->claim = CLAIM_OF_AGENT;
    if (job->stop == STOP_NOW)
        cancel(life, effects);
    /* A job that the scheduler has lost may be running still. */
    bool revokes = job->end ? job->end->reason == END_ERROR : life->phase == PHASE_GONE;
    bool writes = life->control == CONTROL_STALE || (revokes && life->control != CONTROL_REVOKED);
    life->visit = (__typeof__(life->visit)){event->now, life->phase, job->state, revokes, writes};
    if (writes) {
        life->control = CONTROL_CURRENT;
        effects->actions |= revokes || job->stop != STOP_NONE ? DO_STOP_AGENT : DO_RENEW_CONTROL;
    }
    if (life->claim <= CLAIM_IN_DOUBT && (has_left(life->phase) || job->stop != STOP_NONE))
        effects->actions |= DO_CLAIM;
    if (has_left(life->phase))
        effects->actions |= DO_READ_ALL;
}

static enum claim_state claim_after(const struct job_life *life, enum claim_attempt attempt)
{
    if (attempt == CLAIM_UNTRIED || attempt == CLAIM_WAS_AGENTS)
        return attempt == CLAIM_UNTRIED ? life->claim : CLAIM_OF_AGENT;
    /* If the daemon crashed while submitting it, it is withdrawn unless the scheduler had it. */
    bool never_sent = life->claim == CLAIM_IN_DOUBT && life->visit.phase == PHASE_UNFOUND;
    return attempt == CLAIM_TAKEN && has_left(life->visit.phase) && !never_sent ? CLAIM_FORFEITED
                                                                                : CLAIM_WITHDRAWN;
}

static bool has_lingered_enough(const struct job_life *life, const struct job_event *event)
{
    /* Nothing else would cancel it. */
    if (!lingers(life) || life->cancellation == CANCEL_DUE)
        return false;
    double lingered = event->now - life->noticed;
    if (event->job->end->reason == END_SIGNAL && life->cancellation == CANCEL_NONE)
        return life->phase == PHASE_LINGERING && lingered > LINGER_IF_SIGNALLED;
    return life->phase == PHASE_UNHEARD || lingered > LINGER;
}

static bool is_over(const struct job_life *life, const struct job_event *event)
{
    const struct job_row *job = event->job;
    const struct scheduler *scheduler = life->facts.scheduler;
    /* A user who cancels may want to delete the campaign, to make room. */
    bool held_up = event->findings.failed && job->stop != STOP_NOW;
    if (event->findings.more)
        return false;
    /* The error may be the storage's, which the writing of the control file puts to the test. */
    if (job->end)
        return (has_left(life->visit.phase) || has_lingered_enough(life, event)) &&
               (job->end->reason != END_ERROR || (life->visit.revokes && !held_up));
    if (!has_left(life->visit.phase) || !has_left(life->phase) || held_up)
        return false;
    bool completed = string_equals(life->status.state, scheduler->daemon->completed);
    /* Only a job on another machine can have written what we cannot see yet. */
    return life->claim >= CLAIM_WITHDRAWN || !scheduler->allocates ||
           life->visit.began - life->noticed > (completed ? GRACE_IF_COMPLETED : GRACE);
}

/* With an end in the journal, a purged record is no mishap. */
static bool is_forgotten(const struct job_life *life, const struct job_row *job)
{
    return life->facts.forgotten ||
           (life->visit.revokes && !job->end && life->status.presence == PRESENCE_ABSENT);
}

static bool was_cancelled_from_outside(const struct job_life *life)
{
    return life->status.cancelled && life->cancellation == CANCEL_NONE;
}

static void on_findings(struct job_life *life, const struct job_event *event, struct arena *arena,
                        struct job_effects *effects)
{
    const struct visit_findings *findings = &event->findings;
    life->claim = claim_after(life, findings->claim);
    /* Its key did not find it, yet it has started: so it may have arrived after that query. */
    if (life->claim == CLAIM_OF_AGENT && life->visit.phase == PHASE_UNFOUND) {
        life->phase = PHASE_SUBMITTED;
        effects->actions |= DO_QUERY;
    }
    if (life->claim >= CLAIM_WITHDRAWN && !has_left(life->visit.phase))
        cancel(life, effects);
    if (life->visit.revokes && findings->unwritable && !life->facts.storage_fault)
        life->facts.storage_fault = arena_text(arena, event->error);
    if (life->visit.writes && findings->failed)
        life->control = CONTROL_STALE;
    else if (life->visit.revokes && life->control == CONTROL_CURRENT)
        life->control = CONTROL_REVOKED;
    if (!is_over(life, event))
        return;

    struct job_facts *facts = &effects->facts;
    effects->actions |= DO_SETTLE;
    *facts = life->facts;
    facts->withdrawn = life->claim == CLAIM_WITHDRAWN;
    facts->started = life->claim == CLAIM_OF_AGENT || event->job->start;
    facts->scheduler_state = life->status.state;
    facts->cancelled_in_scheduler = was_cancelled_from_outside(life);
    facts->forgotten = is_forgotten(life, event->job);
    facts->unanswered = *life->status.id ? NULL : facts->unanswered;
}

/* Looking after a twentieth of the time so far sees the end of a short job at once, and costs a
 * long one a look a second. NAN waits for the scheduler's word. */
static double next_visit(const struct job_life *life, const struct job_event *event)
{
    bool started = event->job->start || life->status.presence == PRESENCE_RUNNING;
    double longest = fmax(started ? 1 : 5, (double)event->followed / VISITS_PER_SECOND);
    double shortest = event->followed > FEW_JOBS ? longest / 4 : 0.005;
    if (event->findings.more || life->control == CONTROL_STALE ||
        (has_left(life->phase) && !has_left(life->visit.phase)))
        return 0;
    if (!started && !has_left(life->phase) && event->followed > FEW_JOBS)
        return NAN;
    return fmin(fmax((event->now - life->stirred) / 20, shortest), longest);
}

static void on_commit(struct job_life *life, const struct job_event *event,
                      struct job_effects *effects)
{
    const struct job_row *job = event->job;
    if (!isnan(job->ended)) {
        effects->actions |= life->phase == PHASE_SUBMITTING ? DO_PASS_TURN : 0;
        effects->actions |= was_cancelled_from_outside(life) ? DO_ORDER_OTHERS : 0;
        life->phase = PHASE_ENDED;
        recover(life);
        return;
    }
    life->facts.forgotten = is_forgotten(life, job);
    if (job->state == JOB_RUNNING && life->visit.state != JOB_RUNNING)
        life->stirred = event->now;
    if (job->end && !lingers(life) && !has_left(life->phase)) {
        life->phase = PHASE_LINGERING;
        life->noticed = life->stirred = event->now;
        effects->actions |= DO_QUERY;
    }
    if (event->findings.failed) {
        suffer(life, SETBACK_FAULT, effects);
        return;
    }
    recover(life);
    effects->wake = next_visit(life, event);
}

struct job_effects job_step(struct job_life *life, const struct job_event *event,
                            struct arena *arena)
{
    unsigned legal = job_transitions[life->phase][event->kind];
    assert(legal);
    struct job_effects effects = {.wake = NAN};
    switch (event->kind) {
    case EVENT_TIMER:
        if (life->phase != PHASE_WAITING || life->control == CONTROL_STALE)
            effects.actions = job_is_unsubmitted(life) ? DO_LAUNCH : DO_VISIT;
        break;
    case EVENT_TURN:
        life->phase = PHASE_SUBMITTING;
        life->retry_wait = event->retry_wait;
        effects.wake = life->control == CONTROL_STALE ? 0 : life->retry_wait;
        break;
    case EVENT_ORDER:
        life->control = CONTROL_STALE;
        life->stirred = event->now;
        effects.wake = 0;
        /* Without waiting for a visit, which a stalled file system would hold up. */
        if (event->cancels)
            cancel(life, &effects);
        break;
    case EVENT_LAUNCH:
        on_launch(life, event->job, &effects);
        break;
    case EVENT_SUBMISSION:
        on_submission(life, event, arena, &effects);
        break;
    case EVENT_ANSWER:
        on_answer(life, event, &effects);
        break;
    case EVENT_SILENCE:
        life->phase = lingers(life) ? PHASE_UNHEARD : life->phase;
        break;
    case EVENT_VISIT:
        on_visit(life, event, &effects);
        break;
    case EVENT_FINDINGS:
        on_findings(life, event, arena, &effects);
        break;
    case EVENT_COMMIT:
        on_commit(life, event, &effects);
        break;
    default:
        /* The visit that was to write the control file may not have taken place. */
        life->control = life->visit.writes ? CONTROL_STALE : life->control;
        suffer(life, SETBACK_FAULT, &effects);
    }
    assert(legal & 1U << life->phase);
    (void)legal;
    return effects;
}
