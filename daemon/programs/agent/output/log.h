/* log.h - a private file of the job's that only grows, and stretches of such files. */
#pragma once

#include "reading/excerpt.h"

#include <stdbool.h>
#include <stdint.h>

struct log {
    const char *name;
    int fd;
    int64_t size;
    int64_t synced; /* the size when it was last synced */
};

/* `name` must outlive the log. */
int log_open(struct log *log, const char *directory, const char *name, struct error *err);
int log_append(struct log *log, const char *bytes, size_t length, struct error *err);
int log_sync(struct log *log, struct error *err);
/* Takes note of what another process has appended. */
void log_refresh(struct log *log);
struct excerpt log_since(const struct log *log, int64_t offset);
