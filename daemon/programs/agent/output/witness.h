/* witness.h - what a result file held before a step of a run, and what was done to it meanwhile.
 * Its contents tell which part is new, unless it begins with all that it held. Then it takes
 * evidence, none of which changes the file or costs the run more than a few microseconds:
 * - A private copy of a mapped page is dropped by a truncation.
 * - The mapping keeps the inode's number from being given to a new file.
 * - inotify, firing once, tells whether this node read the file before changing it.
 * - A write leaves a page that cannot be dropped from the cache yet, and `touch` does not.
 * - The kernel counts the bytes that our children write, which may be too few for the file. */
#pragma once

#include "agent/output/signs.h"
#include "campaign/arena.h"
#include "campaign/files.h"
#include "reading/excerpt.h"

/* An open, regular file. */
struct open_file {
    int fd;
    struct stat status;
    int64_t born;       /* nanoseconds, as are all times here; 0 if the file system does not say */
    bool is_local;      /* so it has our clock, and no other node writes to it */
    bool keeps_removed; /* under a hidden name while it is open, as NFS does */
};

/* Fails with errno set. */
int open_file(const char *path, struct open_file *file);
int64_t nanoseconds(struct timespec time);

/* What inotify is asked for the first of. */
enum event_class {
    FIRST_USE,    /* a write or any read, even one that leaves no trace but its close */
    FIRST_ACCESS, /* the same, but a look at whether the file exists is no read */
    FIRST_CHANGE,
    EVENT_CLASSES
};

struct witness {
    const char *path;
    struct open_file old;     /* closed */
    uint64_t hash, last_line; /* the second is a hash too */
    struct excerpt copy;      /* of the old text; empty if there is none */
    char *page;
    int mark; /* what our copy of the page starts with */
    int watches[EVENT_CLASSES];

    bool was_clean, was_held, was_watched, was_truncated;
    uint32_t events[EVENT_CLASSES]; /* of inotify, or 0 */
};
LIST_OF(witnesses, struct witness *);

/* An instance of inotify for each class, as it gives only a file's first event. Starts as {0}. */
struct listeners {
    bool are_open;
    int instances[EVENT_CLASSES];
};

/* What earlier runs of a command have shown of how it writes a file. */
struct habit {
    bool writes;        /* any text */
    bool appends;       /* to what was there */
    bool overwrites;    /* without a truncation that could be seen */
    bool discards;      /* what it has read of the old text */
    bool keeps_file;    /* rather than make a new one */
    struct signs signs; /* which are only reasons to doubt */
};

/* What the step might do. */
struct hazards {
    bool removes_directory, writes_elsewhere; /* the file's; from another node */
    bool only_touches;                        /* as far as is known */
};

/* NULL if there is no such file. */
struct witness *witness_take(const char *path, struct hazards hazards, struct arena *arena);
/* Between these two, which go right around the step, the agent must leave the files alone. */
void witnesses_listen(struct witnesses witnesses, struct listeners *listeners);
void witnesses_hear(struct witnesses witnesses, const struct listeners *listeners);

bool witness_knows(const struct witness *witness, const struct open_file *file);

enum writing {
    WROTE_NOTHING,
    WROTE_ALL,
    WROTE_END,         /* what follows the old text */
    WROTE_END_OR_ALL,  /* the end may be empty */
    WROTE_SOME,        /* to an old file that had no witness */
    WROTE_EDIT,        /* all, but perhaps with values of the old text, which it has read */
    WROTE_EDIT_OR_ALL, /* it may have read that for a backup, or not at all */
    WROTE_OVER,        /* the old text, of which some may still stand */
};

/* What else is known of the step. */
struct effort {
    int64_t bytes;     /* that it wrote to any files; -1 if not all its processes were counted */
    int64_t last_size; /* of the file after the last step of the very same command, or 0 */
};

/* `file` is the witness's own, or has taken its name. */
enum writing witness_judge(const struct witness *witness, const struct open_file *file,
                           struct effort effort, struct habit *habit);
/* Whether its times are as `touch` leaves them. */
bool looks_touched(const struct stat *status);
