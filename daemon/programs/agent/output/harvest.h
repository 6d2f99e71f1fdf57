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
    struct text_set crowded; /* each `from` with too many files around it to list them */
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
    struct step_search others; /* only if it may lack a `from` */
    int64_t began;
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
/* Gives what that step wrote. */
struct result_texts harvest_take(struct harvest *harvest);
/* Adds the small files that the step wrote in its directory, if it may lack a `from`. */
void harvest_take_others(struct harvest *harvest, struct result_texts *texts);
/* Closes those that could not be kept, and so were read in place. */
void harvest_release(const struct harvest *harvest, struct result_texts texts,
                     struct findings *findings);
