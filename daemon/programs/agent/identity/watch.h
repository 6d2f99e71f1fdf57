/* watch.h - see to it that each run of a configuration measures what was submitted.
 * Its files are looked at around every run. While they are unchanged they run in place.
 * After a change the runs take a detour to the copies, or the configuration ends. */
#pragma once

#include "agent/identity/ledger.h"

struct watched {
    struct file *file;
    struct pin *pin; /* lent by the ledger */
    enum role role;
    bool is_read;
    bool settled; /* known to be no output */
    bool copied;  /* the runs get the copy, so the original is of no concern */
    bool guarded; /* the original has changed, and no run may open it */
    bool is_output;
    bool has_ticked; /* when the run began, any write would have moved its stamp */
    bool observed;   /* only a run has shown it */
    double image_time;
    unsigned writes; /* the file's, when the run began */
};
LIST_OF(watched_files, struct watched);

struct period {
    double from, to;
};

struct watch {
    struct arena arena;
    struct ledgers *ledgers;
    struct ledger *ledger;
    const char *identity;              /* the id of the one that its counted runs have, or NULL */
    struct identity_file_list sources; /* of its build */
    bool knows_sources, has_run;
    struct period setup; /* when its own ran */

    /* The plan. */
    struct arena plan_arena;
    struct watched_files files;
    const char *program;
    struct detour detour;   /* its root is NULL while the files run in place */
    const char *diverted;   /* the first file that the detour is for */
    bool compiles_each_run; /* so it is planned, and its sources checked, around each */
    bool outdated;
    struct period own_changes, other_changes; /* a file last written then has changed */
    const char *products;                     /* its {{build_dir}}, or NULL */

    /* Scripts can start code in ways that no reader follows, so the first run is observed. */
    struct texts surroundings; /* the directories of that code; none without a script */
    struct texts observed;
    bool has_learnt, observes;
    double run_began;
    /* An editor or a compiler may open a file once, but a run that needs it does so every time. */
    struct text_set opened, opened_before; /* during this run, and the last */

    bool is_mixed;        /* its earlier runs may have had the changed file too */
    const char *obstacle; /* see watch_obstruct */
    const char *changed;  /* the path of the pin that ends the configuration */
};

/* `identity` is the id that its earlier runs had, or NULL. */
struct watch *watch_create(struct ledgers *ledgers, const struct spec *spec, const char *identity);

/* Finds the files, and chooses between the originals and the copies. `site` is as for the runs.
 * If the configuration has to end it fails, and sets `changed`. */
int watch_plan(struct watch *watch, const struct spec *spec, const struct launch_site *site,
               struct arena *arena, struct warning_list *warnings, struct error *err);

/* Has the next plan end the configuration. `why` continues "PATH has changed". Neither is copied.
 */
void watch_obstruct(struct watch *watch, const char *path, const char *why);
/* No pin tells of a file that only the job can see, but its time says whether it has changed. */
bool watch_finds_newer(const struct watch *watch, const struct file *file);

/* ---- review.c: the look at the files around one run ---- */

/* Before a run. If it returns false, plan again. */
bool review_holds(struct watch *watch);
/* Right before the run's first step. */
void review_begin(struct watch *watch);
/* What is opened from here on is not the command's doing. */
void review_end_of_command(struct watch *watch);
/* Learns which files the run has written, and which code it has opened. Fails if it may not have
 * measured what was submitted. */
int review_end(struct watch *watch, bool succeeded, struct error *err);

/* After that, of a run that has failed: whether it would have passed as a success too. */
bool review_vouches(const struct watch *watch);

/* ---- identity.c: the identity of a run, as the journal has it ---- */

/* A program, script or library that only the watch or only its counted identity has, or NULL.
 * Where it lies does not matter, as that may be a directory of each job's own. */
const char *identity_other_code(const struct watch *watch);

/* Lends the id for the run that has just ended, after journaling what is new. The first successful
 * run settles it. */
const char *identity_of_run(struct watch *watch, const struct spec *spec, bool succeeded,
                            struct journal *journal);
