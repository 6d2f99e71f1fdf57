/* remains.h - the texts that are left of a stored run, and why others are not. */
#pragma once

#include "model/reread.h"
#include "reading/criteria.h"

enum job_log { LOG_OUTPUT, LOG_ERRORS, LOG_FILES, LOG_COUNT };

/* Those of one job at a time. Starts as {question}. */
struct job_logs {
    const struct reader_question *question;
    int job;
    struct open_log {
        int fd;
        int64_t size;
        struct error fault; /* if it is not open */
    } logs[LOG_COUNT];
};
void job_logs_close(struct job_logs *logs);

struct remains {
    const struct run *run;
    const struct job_logs *logs;
    struct arena *arena;
    const char *no_output; /* why stdout and stderr are gone, or NULL */
    struct excerpt output, errors;
    struct kept_text_list kept; /* without those that the run's directory has in full */
    struct result_texts found;  /* in the run's directory */
};

#define AUTO_REMAINS __attribute__((cleanup(remains_close)))
struct remains remains_open(struct job_logs *logs, const struct run *run, struct arena *arena);
void remains_close(struct remains *remains);

/* Returns NULL once the metric's text is at hand, or is known never to have been written. Else it
 * says why that is gone. */
const char *remains_provide(struct remains *remains, const struct spec *spec,
                            const struct placeholders *placeholders, const struct metric *metric);
/* The result files of the command or, if `late`, of `after_each`. */
struct result_texts remains_files(const struct remains *remains, bool late);
