/* watch.h - see to it that each run of a configuration measures what was submitted.
 * Its files are looked at before and after every run. While they are unchanged they run in place.
 * After a change the runs take a detour to the copies, or the configuration ends. */
#pragma once

#include "agent/identity/ledger.h"
#include "launch/launch.h"

struct watched {
    struct file *file;
    json_object *pin; /* lent: its entry in the ledger */
    enum role role;
    bool is_read;
    bool settled; /* known to be no output */
    bool copied;  /* the runs get the copy, so the original is of no concern */
    bool guarded; /* the original has changed, and no run may open it */
    bool is_output;
    unsigned writes; /* the file's, when the run began */
};

struct watch {
    struct ledgers *ledgers;
    struct ledger *ledger;
    struct watched *files;
    size_t count;
    char *program;
    struct detour detour; /* its root is NULL while the files run in place */
    char *diverted;       /* the first file that the detour is for */
    bool provisional;     /* its first run may yet make some of its code */
    bool has_run;
    int guard;            /* inotify's descriptor during a run, or -1 */
    int openings;         /* runs in a row during which a guarded file was opened */
    json_object *sources; /* of its build, as an identity lists them */
    char *identity;       /* the id of the one that its counted runs have, or NULL */
    char *changed;        /* the path of the pin that ends the configuration */
};

const char *watched_version(const struct watched *watched);

/* `identity` is the id that its earlier runs had, or NULL. */
struct watch *watch_create(struct ledgers *ledgers, bool is_twin, const char *identity);
void watch_destroy(struct watch *watch);

/* Finds the files, and chooses between the originals and the copies. `site` is as for the runs.
 * If the configuration has to end it fails, and sets `changed`. Adds to a list of `warnings`. */
int watch_plan(struct watch *watch, json_object *spec, const struct launch_site *site,
               json_object *warnings, struct error *err);

/* Before a run. If it returns false, plan again. */
bool watch_holds(struct watch *watch);
/* Right before the run's first step. */
void watch_begin_run(struct watch *watch);
/* Learns which files the run has written. Fails if it may not have measured what was submitted. */
int watch_end_run(struct watch *watch, bool succeeded, struct error *err);
