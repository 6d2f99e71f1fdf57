/* ledger.h - what a job knows of the files that its campaign has pinned, and of where it runs. */
#pragma once

#include "agent/output/journal.h"
#include "identity/pinning.h"
#include "model/job_files.h"

/* Sees which files are opened during a run, by inotify, at no cost to the run. It cannot tell who
 * opens them, and sees this node alone. Starts as {.fd = -1}. */
struct observer {
    int fd;
    struct string_lists paths; /* those that each of inotify's descriptors stands for */
};

/* The campaign's own configurations have one, and the twins of --against another. */
struct ledger {
    bool is_baseline;
    struct pins pins;
    struct finder finder;
    struct pinner pinner;
    struct text_set news;   /* the pins that the journal lacks until ledger_flush */
    const char *mirror;     /* its root, which is made when it is first needed */
    const void *last_setup; /* that had run when the finder last forgot */
};

TABLE_OF(identity_table, struct identity_file_list);

struct ledgers {
    struct arena arena;
    struct file_table files;
    struct ledger own, baseline;
    struct observer observer;
    const char *host, *cluster;       /* one of them */
    double started;                   /* Unix time */
    struct identity_table identities; /* the files of those that runs have had, by their ids */
    struct text_set announced;        /* the ids, fingerprints and warnings that the journal has */
};

/* The header must outlive them. `cluster` is NULL for a job on this host. */
void ledgers_open(struct ledgers *ledgers, const struct plan_header *header,
                  const char *job_directory, const char *cluster);
void ledgers_remove_mirrors(struct ledgers *ledgers);

/* Fails if the campaign has run somewhere else. `*changed` then gets the path of that pin. */
int ledgers_check_place(struct ledgers *ledgers, const char **changed, struct error *err);

void ledger_set_role(struct ledger *ledger, const char *path, enum role role);
void ledger_flush(struct ledger *ledger, struct journal *journal);

/* The spec's build has ended: what is newer from here on is not its product. */
void ledgers_note_build(struct ledgers *ledgers, const struct spec *spec, struct journal *journal);

/* ---- detour.c: a way to the copies of what has changed ---- */

/* Whether a file with this role in its pin, and that one in a run, is known to be no output. */
bool role_is_settled(enum role pinned, enum role in_run);
/* An argument that differs may yet prove to be an output, so it has not changed until then. */
bool dependency_has_changed(struct ledger *ledger, const struct dependency *dependency);

/* Finds the dependencies: in place if none with a copy has changed, else by way of the best
 * detour that there is, which it sets. Fails only if the mirror cannot be written. */
int detour_choose(struct ledger *ledger, const struct spec *spec, const struct launch *launch,
                  struct detour *detour, struct dependencies *found, struct error *err);

/* ---- observer.c ---- */

/* Forgets what has been opened so far. */
void observer_begin(struct observer *observer);
/* Returns false if the file is there but cannot be observed. */
bool observer_add(struct observer *observer, const char *path);
/* Adds those that have been opened since observer_begin. */
void observer_end(struct observer *observer, struct text_set *opened);

/* Lends the user's programs, scripts and libraries below a directory, the nearest first. */
const struct strings *observer_candidates(struct finder *finder, const char *directory);
