/* lifecycle.h - a job's life, from its submission to its end, as one pure step function.
 * The daemon feeds it events and carries out its effects; only job_step changes a job_life.
 * A job's work is planned again only after its claim is taken or its agent is told to stop, and its
 * journal is never read after that. So each run counts once. */
#pragma once

#include "core/decisions/settle.h"

enum job_phase {
    PHASE_WAITING,    /* for its turn: a campaign submits its jobs one by one */
    PHASE_SUBMITTING, /* it has the turn, and the scheduler has certainly not taken it yet */
    PHASE_ADOPTED,    /* it is from before a restart, and nothing has been read of it yet */
    PHASE_SUBMITTED,  /* the scheduler has it, or may have */
    PHASE_MISSING,    /* its key does not find it, but it may yet arrive */
    PHASE_UNFOUND,    /* it seems never to have arrived; its claim will tell */
    PHASE_LINGERING,  /* its journal has ended, but the scheduler still has it */
    PHASE_UNHEARD,    /* its journal has ended, and the scheduler does not answer */
    PHASE_GONE,       /* the scheduler is done with it; its last lines may be on their way */
    PHASE_ENDED,
    PHASE_COUNT,
};

enum job_event_kind {
    EVENT_TIMER,      /* the time that `wake` asked for has come */
    EVENT_TURN,       /* another job of its campaign has passed it the turn */
    EVENT_ORDER,      /* its campaign has changed what its jobs should do */
    EVENT_LAUNCH,     /* its launch begins */
    EVENT_SUBMISSION, /* its files were written and it was handed in, or that has failed */
    EVENT_ANSWER,     /* the scheduler has answered a query */
    EVENT_SILENCE,    /* or has not */
    EVENT_VISIT,      /* a visit to its directory begins */
    EVENT_FINDINGS,   /* the visit is back, and what it found is in the row, uncommitted */
    EVENT_COMMIT,     /* those findings, or its end, are committed */
    EVENT_FAILURE,    /* a transaction has failed */
    EVENT_KIND_COUNT,
};

/* The phases, as bits, in which an event may leave a job. 0 if it cannot happen. */
extern const unsigned job_transitions[PHASE_COUNT][EVENT_KIND_COUNT];

enum claim_attempt { CLAIM_UNTRIED, CLAIM_TAKEN, CLAIM_WAS_OURS, CLAIM_WAS_AGENTS };

struct visit_findings {
    enum claim_attempt claim;
    bool more;       /* the journal may have further lines already */
    bool unwritable; /* the control file or the claim */
    bool failed;     /* that, or the journal was unreadable */
};

struct job_event {
    enum job_event_kind kind;
    double now;                /* monotonic */
    int followed;              /* the jobs that the daemon follows, which share its visits */
    const struct job_row *job; /* with LAUNCH, VISIT, FINDINGS and COMMIT */
    const char *error;         /* with whatever has failed */
    union {
        double retry_wait; /* TURN: that of the job which passes it */
        bool cancels;      /* ORDER */
        struct {
            bool unwritable; /* so the outcome is not the scheduler's */
            enum submit_outcome outcome;
            const char *id;
        } submission;
        struct {
            const struct job_status *status;
            bool after_start; /* an agent had claimed the job when the query began */
            bool cancelled;   /* the unwanted jobs were, before the query */
        } answer;
        struct visit_findings findings; /* FINDINGS and COMMIT */
    };
};

enum job_effect {
    DO_LAUNCH = 1 << 0,        /* get in line for EVENT_LAUNCH */
    DO_SUBMIT = 1 << 1,        /* write its files, and hand it to the scheduler */
    DO_PASS_TURN = 1 << 2,     /* to the campaign's next job that is not submitted */
    DO_QUERY = 1 << 3,         /* ask the scheduler soon */
    DO_SHOW_STATUS = 1 << 4,   /* give the scheduler's reason as the job's */
    DO_VISIT = 1 << 5,         /* get in line for EVENT_VISIT */
    DO_RENEW_CONTROL = 1 << 6, /* in this visit, write the control file with the present rules */
    DO_STOP_AGENT = 1 << 7,    /* or with the order to stop */
    DO_CLAIM = 1 << 8,         /* try to take the claim */
    DO_READ_ALL = 1 << 9,      /* the writer is gone: read past holes, and read the job's log */
    DO_COMPLAIN = 1 << 10,     /* log the event's error, and give it as the job's reason */
    DO_SETTLE = 1 << 11,       /* record its end, from `facts` */
    DO_ORDER_OTHERS = 1 << 12, /* its end may have paused the campaign */
};

struct job_effects {
    unsigned actions; /* of enum job_effect */
    double wake;      /* seconds until EVENT_TIMER; NAN leaves the timer as it is */
    struct job_facts facts;
};

enum claim_state {
    CLAIM_OPEN,
    CLAIM_IN_DOUBT,  /* open, and the daemon died while submitting the job */
    CLAIM_OF_AGENT,  /* the job has started */
    CLAIM_WITHDRAWN, /* the daemon's: the job will not start, through no fault of its own */
    CLAIM_FORFEITED, /* the daemon's: the job left the queue without starting */
};
enum control_state { CONTROL_CURRENT, CONTROL_STALE, CONTROL_REVOKED /* it says to stop */ };
enum cancellation { CANCEL_NONE, CANCEL_DUE, CANCEL_SENT };
enum setback { SETBACK_NONE, SETBACK_FAULT, SETBACK_NO_ROOM /* the scheduler's "not now" */ };

struct job_life {
    enum job_phase phase;
    enum claim_state claim;
    enum control_state control;
    enum cancellation cancellation;
    enum setback setback;
    double retry_wait;        /* seconds; doubles with each setback in a row */
    double noticed;           /* when it was first seen to be missing, lingering or gone */
    double stirred;           /* when something last happened to it; sets the pace of visits */
    struct job_status status; /* the scheduler's latest word on it */
    struct job_facts facts;   /* those of its end that are known already */
    struct {
        double began; /* what it reads is no older, however long it takes */
        enum job_phase phase;
        enum job_state state;
        bool revokes; /* the job has gone wrong, and its control file is to say stop */
        bool writes;  /* the control file */
    } visit;          /* the latest */
};

/* `phase` is WAITING, SUBMITTING or ADOPTED. */
struct job_life job_begin(const struct scheduler *scheduler, enum job_phase phase, double now);
/* The arena lasts as long as the job. It gets two texts at most. */
struct job_effects job_step(struct job_life *life, const struct job_event *event,
                            struct arena *arena);

bool job_is_unsubmitted(const struct job_life *life);
/* Whether queries are to include it. */
bool job_is_watched(const struct job_life *life);
/* Whether it is to be cancelled before the next query. */
bool job_is_unwanted(const struct job_life *life);
