/* snapshot.h - pin the files that a submission names, as they are at that moment. */
#pragma once

#include "identity/pinning.h"
#include "launch/preview.h"

struct snapshot {
    struct file_table files;
    struct finder finder;
    struct pinner pinner;
    double began;
    char *const *environment;
    char *campaign_file; /* no source of a build, though it lies in the work tree; or NULL */
    json_object *warnings;
    json_object *done; /* the builds and warnings so far */
};

#define AUTO_SNAPSHOT __attribute__((cleanup(snapshot_clear)))

/* Reads `copies`, `dry_run`, `file` and its directories from the submission. All else is lent. */
void snapshot_begin(struct snapshot *snapshot, json_object *submission, char *const *environment,
                    json_object *warnings);
void snapshot_clear(struct snapshot *snapshot);

/* `job_script` is its text, or NULL. On failure `*key` is the spec's key that is at fault. */
int snapshot_add(struct snapshot *snapshot, struct preview *preview, json_object *spec,
                 const char *job_script, const char **key, struct error *err);

/* For a twin of `--against`. Takes the baseline's pins, and makes them those of this campaign's
 * twins. Fails if it could not run what the baseline ran. */
int snapshot_add_twin(struct snapshot *snapshot, struct preview *preview, json_object *spec,
                      json_object *baseline, struct error *err);

/* For `retry`: pins the submission's `specs` afresh, and answers {"pins", "changed"}. That is a
 * list of the paths among its `pins` that have another version now. */
json_object *snapshot_retake(json_object *submission, struct error *err);
