/* checkpoint.c - keep a run from going on where an earlier one has ended. */
#include "agent/run/active_run.h"

#include "campaign/files.h"
#include "launch/spec.h"

struct checkpoint checkpoint_find(struct active_run *run)
{
    const struct spec *spec = run->recipe->spec;
    struct arena *arena = &run->arena;
    if (!spec->checkpoint || !*spec->checkpoint)
        return (struct checkpoint){0};
    int repetition = run->record.kind == RUN_TIMED ? run->record.repetition : 0;
    struct placeholders placeholders =
        spec_placeholders(spec, arena_format(arena, "%d", repetition), run->directory);
    struct checkpoint found = {
        .name = arena_keep(arena, spec_text(spec->checkpoint, TEXT_PLAIN, &placeholders))};
    if (found.name)
        found.path = arena_keep(arena, path_join(run->recipe->launch.directory, found.name));
    return found.path && lstat(found.path, &found.status) == 0 ? found : (struct checkpoint){0};
}

bool checkpoint_is_own(struct active_run *run, const struct checkpoint *inherited)
{
    struct stat now;
    if (!inherited->path || lstat(inherited->path, &now) < 0 ||
        now.st_ino != inherited->status.st_ino ||
        nanoseconds(now.st_ctim) != nanoseconds(inherited->status.st_ctim))
        return true;
    struct error err;
    error_record(&err, ERROR_INVALID,
                 "the run would continue from the checkpoint %.200s, which each run overwrites, so "
                 "it would repeat no other; in `before_each`, remove that file or copy a fixed "
                 "checkpoint to it",
                 inherited->name);
    run_fail(run, RUN_FAILED, &err);
    run->record.details.futile = true;
    return false;
}
