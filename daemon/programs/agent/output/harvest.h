/* harvest.h - take what a run's steps write to its result files, and keep it in the job's log. */
#pragma once

#include "agent/output/log.h"
#include "agent/output/written.h"
#include "campaign/table.h"
#include "reading/criteria.h"

/* What lasts for the job. Starts as {0}. */
struct harvest_memory {
    struct listeners listeners;
    TABLE_OF(, struct habit) habits;         /* by command and `from` */
    TABLE_OF(, struct trail) trails, latest; /* by configuration and `from`; by `from` */
    struct text_set crowded;  /* each `from` with too many files around it to list them */
    struct text_set searched; /* for signs: by command, `from` and file of code */
    int copies;               /* a file in memory, for the old texts; 0 until it is needed */
};

struct code_file {
    const char *path;
    bool is_own;
};

/* Starts as {0} with the first group. */
struct harvest {
    struct harvest_memory *memory;
    struct log *log;
    struct arena *arena;
    const struct spec *spec;
    int configuration;
    bool has_succeeded; /* the configuration, also in earlier jobs */
    const char *directory;
    bool may_lack_from; /* a metric of a stream has never matched */

    LIST_OF(wanted_files, struct wanted_file) wanted;
    struct step_search others;                  /* only if it may lack a `from` */
    LIST_OF(code_files, struct code_file) code; /* that the run executes; for the caller to add */
    int64_t began, written_before;
    bool is_late;
    struct witnesses witnesses;
    int64_t kept_bytes;
    struct kept_text_list kept;
};

enum file_need {
    NEED_NONE,    /* its metric is optional, and has matched */
    NEED_DOUBTED, /* it is optional, and has never matched */
    NEED_REQUIRED,
};

/* `source` is a `from` as written, `from` is that filled in, and `wildcard` may be NULL. If there
 * is any need but it finds nothing, the files that the run did write there are taken. */
void harvest_want(struct harvest *harvest, const char *source, const char *from,
                  const char *wildcard, enum file_need need);

/* Right before the command and, a second time, before `after_each`. */
void harvest_begin(struct harvest *harvest);
/* After either, which it must follow even if the texts are not wanted. */
void harvest_end(struct harvest *harvest);
/* Gives what that step wrote. `printed` is the bytes of its output, or -1 if some of its processes
 * may not be our descendants. */
struct result_texts harvest_take(struct harvest *harvest, int64_t printed);
/* Adds the small files that the step wrote in its directory, if it may lack a `from`. */
void harvest_take_others(struct harvest *harvest, struct result_texts *texts);
/* Closes those that could not be kept, and so were read in place. */
void harvest_release(const struct harvest *harvest, struct result_texts texts,
                     struct findings *findings);
