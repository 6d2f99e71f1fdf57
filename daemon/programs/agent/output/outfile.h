/* outfile.h - tell which part of a file one run wrote, whether it appends, truncates or
 * replaces. */
#pragma once

#include "agent/output/log.h"

#include <sys/stat.h>

/* What the file was like before the run. */
struct outfile {
    bool existed;
    struct stat status;
    uint64_t fingerprint;
};

struct outfile outfile_note(const char *path);
/* Opens the run's part, for the caller to close. Fails if the run did not touch the file. */
int outfile_open(const char *path, const struct outfile *before, struct excerpt *part,
                 struct error *err);
