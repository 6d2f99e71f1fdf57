/* result_files.h - the files through which one job could spoil the figures of another. No I/O.
 * A run's results pass through the `from` of its metrics, and through what its command prints or
 * reads back. Its redirections matter too, as another job's results may pass through those. */
#pragma once

#include "campaign/table.h"
#include "model/spec.h"

/* From absolute paths to true if results pass through the file, or false if it is only written.
 * A path with a `*` is the outline of a wildcard: see core/syntax/wildcard.h. */
TABLE_OF(result_files, bool);

/* Lends the text of the shell script at a path, or gives NULL for any other file. */
struct script_reader {
    const char *(*read)(void *context, const char *path);
    void *context;
};

/* What stays in a run's own directory is left out. The paths may hold "." and "..".
 * `scripts` is NULL not to look into those that the command starts. */
struct result_files result_files_of(const struct spec *spec, const char *campaign_directory,
                                    const struct script_reader *scripts);

/* Adds a path, without "." and "..". */
void result_files_add(struct result_files *files, const char *path, bool is_read);

/* Adds others. Many wildcards become a few wider ones. */
void result_files_merge(struct result_files *files, struct result_files more);
bool result_file_is_wildcard(const char *path);

/* Whether two jobs that use one file so must not run at once. */
bool result_files_clash(bool first_reads, bool second_reads);
