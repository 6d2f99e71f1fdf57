/* platform.h - all that the job loop asks of the machine, beside its schedulers.
 * The simulation in tests/unit/loop gives the loop one of its own. */
#pragma once

#include "campaign/text.h"
#include "loop/log.h"
#include "model/job_files.h"
#include "store/store.h"

#include <uv.h>

struct workers {
    uv_loop_t *loop;
    int busy;
};

/* Calls `work` in a new thread, and then `done` on the loop. Until then, nothing else may touch
 * what `work` does. In a pool, a few calls stuck on one file system or controller would starve
 * every other campaign. */
void workers_run(struct workers *workers, void (*work)(void *data), void (*done)(void *data),
                 void *data);

struct platform {
    double (*now)(void);
    double (*monotonic)(void);
    void (*log)(int priority, const char *format, ...) PRINTF_LIKE(2);

    /* A timer fires once for its latest start, and never after it is closed. */
    void *(*timer_open)(uv_loop_t *loop, void (*fire)(void *data), void *data);
    void (*timer_start)(void *timer, double seconds);
    void (*timer_close)(void *timer);
    void (*run)(struct workers *workers, void (*work)(void *data), void (*done)(void *data),
                void *data);

    void (*begin)(struct store *store, enum durability durability);
    int (*commit)(struct store *store, struct error *err);

    /* These block: see campaign/files.h and campaign/jobfiles.h. */
    int (*directory_create)(const char *path, struct error *err);
    int (*file_replace)(const char *path, const char *bytes, size_t length, mode_t mode,
                        struct error *err);
    int (*file_read)(const char *path, int64_t offset, size_t limit, struct text *contents,
                     struct error *err);
    int (*claim_take)(const char *directory, const struct claim *claim, struct error *err);
    int (*claim_read)(const char *directory, struct claim *claim, struct arena *arena,
                      struct error *err);
    /* Appends the file's last bytes, if it can be read. */
    void (*file_tail)(const char *path, size_t limit, struct text *contents);
    /* The path of a copy that compute nodes see, and that no upgrade changes; or NULL. */
    char *(*copy_agent)(const char *agent, const char *work_directory, struct error *err);
};

extern const struct platform system_platform;

/* Hexadecimal digits that no other call gives. The caller frees them. */
char *random_token(size_t digits);
