/* ledger.h - what a job knows of the files that its campaign has pinned, and of where it runs. */
#pragma once

#include "agent/identity/observer.h"
#include "agent/output/journal.h"
#include "identity/pinning.h"

/* The campaign's own configurations have one, and the twins of --against another. */
struct ledger {
    bool is_baseline;
    struct finder finder;
    struct pinner pinner;
    json_object *news;      /* the pins that the journal lacks so far */
    char *mirror;           /* its root, which is made when it is first needed */
    const void *last_setup; /* that had run when the finder last forgot */
};

struct ledgers {
    struct file_table files;
    struct ledger own, baseline;
    struct observer observer;
    const char *place_kind; /* "host" or "cluster" */
    char *place;
    double started;          /* Unix time */
    json_object *identities; /* lent: those that runs have had, by their ids */
    json_object *announced;  /* the ids, fingerprints and warnings that the journal has */
};

/* `header` is the plan's first line, and must outlive them. */
void ledgers_open(struct ledgers *ledgers, json_object *header, const char *job_directory,
                  bool under_slurm);
void ledgers_remove_mirrors(struct ledgers *ledgers);
void ledgers_close(struct ledgers *ledgers);

/* Fails if the campaign has run somewhere else. */
int ledgers_check_place(struct ledgers *ledgers, struct error *err);

/* Has the journal learn of the pin at its next ledger_flush. */
void ledger_note(struct ledger *ledger, const char *path);
void ledger_set_role(struct ledger *ledger, const char *path, enum role role);
void ledger_flush(struct ledger *ledger, struct journal *journal);

/* The spec's build has ended: what is newer from here on is not its product. */
void ledgers_note_build(struct ledgers *ledgers, json_object *spec, struct journal *journal);
