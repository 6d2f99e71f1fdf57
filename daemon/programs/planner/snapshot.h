/* snapshot.h - pin the files that a submission names, as they are at that moment. */
#pragma once

#include "identity/pinning.h"
#include "launch/preview.h"
#include "model/plan.h"

struct snapshot {
    struct file_table files;
    struct pins pins, baseline_pins;
    struct finder finder;
    struct pinner pinner;
    double began;
    char *const *environment;
    const char *campaign_file; /* no source of a build, though it lies in the work tree; or NULL */
    struct arena *arena;
    struct warning_list *warnings;
    struct text_set done;      /* the builds and warnings so far */
    struct text_map makers;    /* of each file that is prepared, the first recipe */
    struct dependencies build; /* what the latest build names */
    int build_id;
    int first_further_build; /* of a campaign that grows */
};

#define AUTO_SNAPSHOT __attribute__((cleanup(snapshot_clear)))

/* All must outlive it. */
void snapshot_begin(struct snapshot *snapshot, const struct planner_question *question,
                    char *const *environment, struct arena *arena, struct warning_list *warnings);
void snapshot_clear(struct snapshot *snapshot);

/* `job_script` is its text, or NULL. On failure `*key` is the spec's key that is at fault. */
int snapshot_add(struct snapshot *snapshot, struct preview *preview, struct spec *spec,
                 const char *job_script, const char **key, struct error *err);

/* For `retry`: pins the question's `specs` afresh, and tells which of its `pins` no longer hold. */
int snapshot_retake(const struct planner_question *question, struct arena *arena,
                    struct retaken_pins *answer, struct error *err);

/* ---- twins.c: the baseline of --against ---- */

/* If its directory is gone, as when CI has a new checkout for each job, it starts in `base`
 * instead. Its files there count as changed or not like any others. */
void relocate_baseline(struct arena *arena, struct baseline *baseline, const char *base);

/* Makes the baseline's pins those of this campaign's twins. Fails if the twin could not run what
 * the baseline ran. */
int snapshot_add_twin(struct snapshot *snapshot, struct preview *preview, const struct spec *spec,
                      const struct baseline *baseline, struct error *err);
