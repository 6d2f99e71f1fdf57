/* written.h - which files one step of a run wrote for a `from`, and which part of each. */
#pragma once

#include "agent/output/matches.h"
#include "agent/output/witness.h"
#include "model/record.h"

/* What the runs of one configuration have shown of one `from`. */
struct trail {
    char *last_path, *last_target; /* the file that was written last, and where that led; or NULL */
    bool creates;                  /* that had a new name */
    int64_t last_size;
};

struct written_file {
    const char *name; /* as the wildcard spells it */
    struct open_file file;
    enum writing writing;
    int64_t old_size;
    struct excerpt old_text; /* empty if it was not copied */
    const char *fault;       /* unless NULL, why it is not open */
};
LIST_OF(written_files, struct written_file);

/* Starts as {0} with the first group. */
struct step_search {
    const char *directory;  /* the run's working directory */
    struct texts wildcards; /* the first that finds anything counts */
    int64_t began;          /* the run's command, on the clock of the kernel's timestamps */
    struct habit *habit;
    struct trail *trail, *latest; /* the second is of all configurations together */
    bool has_ranks;               /* which may run on other nodes */
    /* If not 0, it is a rough search: through all wildcards, without witnesses, and given up beyond
     * that many files. */
    size_t most_listed;
    struct arena *arena;

    struct listing listing;
    struct witnesses witnesses;
    bool gave_up;
    struct effort effort; /* for the caller to fill in, after the step */

    struct written_files found;
    bool has_stale; /* a match that was not written */
};

/* Before the step. Its witnesses have yet to listen. */
void written_prepare(struct step_search *search);
/* After they were heard. The caller closes the files that are found. */
void written_find(struct step_search *search);
