/* findings.h - what a run has shown so far, and what could not be read from it. */
#pragma once

#include "model/spec.h"
#include "reading/excerpt.h"

enum misreading_kind {
    MISREAD_METRIC,
    MISREAD_OUTPUT,  /* a pattern of `expect.output` has no match */
    MISREAD_ABSENT,  /* one of `expect.absent` has */
    MISREAD_RANKS,   /* the program has used fewer ranks than were started */
    MISREAD_PRIMARY, /* the family lacks the member that is `primary`, which is its source */
};

struct misreading {
    enum misreading_kind kind;
    const struct metric_definition *metric; /* only of MISREAD_METRIC */
    const char *source;                     /* the pattern, path or expression, filled in */
    const char *from;                       /* a metric's, filled in */
    struct excerpt text;                    /* that a metric was looked for in; may be empty */
    /* ERROR_NOT_FOUND if nothing has matched; ERROR_CONFLICT if the fault is with the file. */
    enum error_kind cause;
    const char *message; /* starts with the metric's name */
};

/* Where a value, or a match of `expect`, was found. */
struct origin {
    const char *name; /* the sample's, or the pattern of `expect` */
    const char *line; /* of the match that was taken, or of the first of those that were combined */
    int64_t matches;
};

/* The most ranks that the program says it has used. */
struct told_ranks {
    double count;              /* infinite if it counts only a part of them */
    const char *source, *line; /* NULL if it says nothing */
};

/* Starts as {arena}, in which the lists grow. */
struct findings {
    struct arena *arena;
    bool wants_origins;
    struct named_number_list metrics, ticks;
    struct texts converted, literal; /* see struct run */
    struct named_text_list units;    /* likewise */
    struct warning_list warnings;
    LIST_OF(misreadings, struct misreading) misreadings; /* those of optional metrics too */
    LIST_OF(origins, struct origin) origins;
    struct told_ranks told;
    bool streams_read;
};
#define findings_set(findings, ...) set_number((findings)->arena, &(findings)->metrics, __VA_ARGS__)
#define findings_warn(findings, ...)                                                               \
    add_warning((findings)->arena, &(findings)->warnings, __VA_ARGS__)

struct metric;
struct measurement;

/* Adds a metric's samples, or why it has none. `text` is what it has read, or NULL. */
void findings_add(struct findings *findings, struct measurement *measurement,
                  const struct excerpt *text, int ranks);
/* Lends it, or gives NULL. */
struct misreading *findings_misreading_of(const struct findings *findings,
                                          const struct metric *metric);
void findings_forget(struct findings *findings, struct misreading *earlier);

/* Whether it fails the run. The absence of an optional metric does not. */
static inline bool misreading_counts(const struct misreading *misreading)
{
    return !(misreading->metric && misreading->metric->optional &&
             misreading->cause == ERROR_NOT_FOUND);
}
