/* A job's step function, alone. tests/unit/loop runs it within the daemon's loop. */
#include "unit.h"

#include "core/decisions/lifecycle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LIVES = 5000, MOST_STEPS = 2000 };

static const struct daemon_side side = {.completed = "COMPLETED", .requeued = "REQUEUED"};
static const struct scheduler cluster = {.title = "It", .allocates = true, .daemon = &side};
static const struct scheduler machine = {.title = "It", .daemon = &side};

/* A job, and as much of its row and its driver as decides which event may come next. */
struct subject {
    struct job_life life;
    struct job_row row;
    struct start_event start;
    struct end_event end;
    struct visit_findings findings;
    unsigned actions;         /* of the last step of the driver's own */
    enum job_event_kind next; /* of those steps */
    double now;
    struct arena arena;
};

static unsigned seen[PHASE_COUNT][EVENT_KIND_COUNT];
static uint64_t random_state = 1;

static int draw(int limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (int)((random_state >> 33) % (uint64_t)limit);
}

static struct subject subject_in(const struct scheduler *scheduler, enum job_phase phase)
{
    return (struct subject){
        job_begin(scheduler, phase, 0), {.scheduler_id = "", .ended = NAN}, .next = EVENT_TIMER};
}

static struct job_effects feed(struct subject *subject, struct job_event event)
{
    enum job_phase before = subject->life.phase;
    event.now = subject->now;
    event.job = &subject->row;
    event.error = "no";
    assert_true(job_transitions[before][event.kind]);
    struct job_effects effects = job_step(&subject->life, &event, &subject->arena);
    seen[before][event.kind] |= 1U << subject->life.phase;
    return effects;
}

static struct job_effects answer(struct subject *subject, enum job_presence presence, bool has_id)
{
    struct job_status status = {.presence = presence, .unwanted = job_is_unwanted(&subject->life)};
    if (has_id || *subject->life.status.id)
        strcpy(status.id, "7");
    return feed(subject,
                (struct job_event){
                    EVENT_ANSWER,
                    .answer = {&status, subject->life.claim == CLAIM_OF_AGENT && draw(4), true}});
}

static void draw_findings(struct subject *subject)
{
    bool unwritable = !draw(8);
    subject->findings = (struct visit_findings){.more = !draw(8), unwritable, unwritable};
    if (subject->actions & DO_CLAIM && !unwritable)
        subject->findings.claim = 1 + draw(3);
    if (subject->life.claim >= CLAIM_WITHDRAWN || draw(4))
        return;
    subject->row.start = &subject->start;
    if (!subject->row.end && draw(2)) {
        subject->end.reason = 1 + draw(END_COUNT - 1);
        subject->row.end = &subject->end;
    }
}

/* The steps of launch.c and visit.c, in their order. */
static void drive(struct subject *subject)
{
    struct job_event event = {.kind = subject->next};
    if (event.kind == EVENT_SUBMISSION) {
        event.submission.unwritable = !draw(4);
        event.submission.outcome = draw(4);
        event.submission.id = "7";
    } else if (event.kind == EVENT_FINDINGS) {
        draw_findings(subject);
        event.findings = subject->findings;
    } else if (event.kind != EVENT_TIMER && !draw(8)) {
        event.kind = EVENT_FAILURE;
    } else if (event.kind == EVENT_COMMIT) {
        subject->row.ended = subject->actions & DO_SETTLE ? subject->now : NAN;
        event.findings = subject->findings;
    }
    unsigned actions = subject->actions = feed(subject, event).actions;
    subject->next = actions & DO_LAUNCH                                   ? EVENT_LAUNCH
                    : actions & DO_SUBMIT                                 ? EVENT_SUBMISSION
                    : actions & DO_VISIT                                  ? EVENT_VISIT
                    : event.kind == EVENT_VISIT                           ? EVENT_FINDINGS
                    : event.kind == EVENT_FINDINGS || actions & DO_SETTLE ? EVENT_COMMIT
                                                                          : EVENT_TIMER;
}

/* What may happen at any moment but within a transaction. */
static void interrupt(struct subject *subject)
{
    subject->now += draw(4) ? 0.1 : draw(100);
    if (!draw(16)) {
        subject->row.stop = draw(JOB_STOP_COUNT);
        feed(subject, (struct job_event){EVENT_ORDER, .cancels = subject->row.stop == STOP_NOW});
    } else if (subject->life.phase == PHASE_WAITING) {
        feed(subject, (struct job_event){.kind = EVENT_TURN});
    } else if (job_is_watched(&subject->life) && !draw(4)) {
        feed(subject, (struct job_event){.kind = EVENT_SILENCE});
    } else if (job_is_watched(&subject->life)) {
        enum job_presence presence = draw(2) ? PRESENCE_ABSENT : draw(4);
        answer(subject, presence, presence != PRESENCE_ABSENT && draw(4));
    }
}

static void every_legal_transition_happens_and_no_other(void **state)
{
    (void)state;
    for (int i = 0; i < LIVES; i++) {
        struct subject subject = subject_in(draw(4) ? &cluster : &machine, draw(PHASE_ADOPTED + 1));
        for (int step = 0; subject.life.phase != PHASE_ENDED; step++) {
            assert_true(step < MOST_STEPS);
            if (subject.next != EVENT_COMMIT && !draw(3))
                interrupt(&subject);
            else
                drive(&subject);
        }
        assert_true(subject.arena.count <= 2);
        arena_free(&subject.arena);
    }
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        for (int event = 0; event < EVENT_KIND_COUNT; event++)
            if (seen[phase][event] != job_transitions[phase][event])
                fail_msg("event %d leads from phase %d to %#x, but the table says %#x", event,
                         phase, seen[phase][event], job_transitions[phase][event]);
}

static void a_submitted_job_is_never_submitted_again(void **state)
{
    (void)state;
    for (int phase = PHASE_ADOPTED; phase < PHASE_COUNT; phase++)
        for (int event = 0; event < EVENT_KIND_COUNT; event++)
            assert_false(job_transitions[phase][event] &
                         (1U << PHASE_WAITING | 1U << PHASE_SUBMITTING));
}

static struct job_effects visit(struct subject *subject, enum claim_attempt claim)
{
    subject->actions = feed(subject, (struct job_event){.kind = EVENT_VISIT}).actions;
    return feed(subject, (struct job_event){EVENT_FINDINGS, .findings.claim = claim});
}

static void a_lost_submission_ends_only_once_its_claim_is_taken(void **state)
{
    (void)state;
    struct subject subject = subject_in(&cluster, PHASE_SUBMITTING);
    feed(&subject, (struct job_event){EVENT_SUBMISSION, .submission.outcome = SUBMIT_UNCERTAIN});
    answer(&subject, PRESENCE_ABSENT, false);
    assert_false(visit(&subject, CLAIM_UNTRIED).actions & DO_SETTLE);
    subject.now += 2;
    answer(&subject, PRESENCE_ABSENT, false);
    struct job_effects effects = visit(&subject, CLAIM_TAKEN);
    assert_true(subject.actions & DO_CLAIM && effects.actions & DO_SETTLE);
    assert_string_equal(job_settlement(&effects.facts).reason, "its submission was lost: no");
    arena_free(&subject.arena);
}

static void a_forgotten_job_is_told_to_stop_and_given_time(void **state)
{
    (void)state;
    struct subject subject = subject_in(&cluster, PHASE_ADOPTED);
    subject.row.scheduler_id = "7";
    subject.row.start = &subject.start;
    visit(&subject, CLAIM_UNTRIED);
    answer(&subject, PRESENCE_ABSENT, true);
    assert_false(visit(&subject, CLAIM_UNTRIED).actions & DO_SETTLE);
    assert_true(subject.actions & DO_STOP_AGENT);
    subject.now += 11;
    struct job_effects effects = visit(&subject, CLAIM_UNTRIED);
    assert_true(effects.actions & DO_SETTLE && effects.facts.forgotten);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_legal_transition_happens_and_no_other),
        cmocka_unit_test(a_submitted_job_is_never_submitted_again),
        cmocka_unit_test(a_lost_submission_ends_only_once_its_claim_is_taken),
        cmocka_unit_test(a_forgotten_job_is_told_to_stop_and_given_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
