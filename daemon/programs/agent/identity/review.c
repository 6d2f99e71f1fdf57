/* review.c - the look at a configuration's files around one run. */
#include "agent/identity/watch.h"

#include "campaign/clock.h"
#include "identity/mirror.h"
#include "identity/walk.h"

/* Another configuration's runs may have shown what it is. */
static void catch_up(struct watched *watched)
{
    enum role role = watched->pin->role;
    watched->is_output = role == ROLE_OUTPUT;
    watched->settled = role_is_settled(role, watched->role);
}

static bool is_as_pinned(const struct watch *watch, const struct watched *watched)
{
    return file_has_version(&watch->ledgers->files, watched->file, watched->pin->version);
}

bool review_holds(struct watch *watch)
{
    FOR_EACH (watched, watch->files) {
        if (!watched->settled) {
            bool was_output = watched->is_output || watched->pin->written;
            catch_up(watched);
            watch->is_mixed |= was_output && watched->settled && !is_as_pinned(watch, watched);
        }
        if (watched->copied || watched->guarded || watched->is_output)
            continue;
        file_refresh(watched->file);
        struct dependency dependency = {
            .path = watched->file->path, .role = watched->role, .is_read = watched->is_read};
        if (watched->settled ? !is_as_pinned(watch, watched)
                             : dependency_has_changed(watch->ledger, &dependency))
            return false;
    }
    return !watch->outdated && !watch->obstacle;
}

/* ---- Before the run ---- */

/* What `make` would change, if it took the copy for an old product. */
static double image_time(const struct watch *watch, const struct watched *watched)
{
    AUTO_FREE char *path = mirror_path(watch->detour.root, watched->file->path);
    struct file *image = file_find(&watch->ledgers->files, path);
    file_refresh(image);
    return image->modified;
}

static bool runs_from_mirror(const struct watched *watched)
{
    return (watched->copied || watched->guarded) && role_is_code(watched->role);
}

void review_begin(struct watch *watch)
{
    bool guards = false;
    FOR_EACH (watched, watch->files) {
        guards |= watched->guarded;
        if (runs_from_mirror(watched))
            watched->image_time = image_time(watch, watched);
        if (watched->settled || watched->copied || watched->guarded)
            continue;
        if (!watched->is_output)
            file_await_tick(watched->file);
        file_refresh(watched->file);
        watched->has_ticked = file_has_ticked(watched->file);
        watched->writes = watched->file->writes;
    }
    watch->observes = guards || (watch->surroundings.count && !watch->has_learnt);
    if (!watch->observes)
        return;
    observer_begin(&watch->ledgers->observer);
    FOR_EACH (watched, watch->files)
        if (watched->guarded && !observer_add(&watch->ledgers->observer, watched->file->path))
            watch_obstruct(watch, watched->file->path, ", and inotify is not able to guard it");
    for (size_t i = 0; !watch->has_learnt && i < watch->surroundings.count; i++) {
        const struct strings *nearby =
            observer_candidates(&watch->ledger->finder, watch->surroundings.items[i]);
        FOR_EACH (path, *nearby)
            observer_add(&watch->ledgers->observer, *path);
    }
    watch->run_began = clock_now();
}

void review_end_of_command(struct watch *watch)
{
    if (watch->observes)
        observer_end(&watch->ledgers->observer, &watch->opened);
}

/* ---- What it has opened ---- */

static const char *check_guards(struct watch *watch)
{
    const char *opened = NULL;
    FOR_EACH (watched, watch->files) {
        const char *path = watched->file->path;
        if (runs_from_mirror(watched) && image_time(watch, watched) != watched->image_time)
            watch_obstruct(watch, path, ", and the runs build their copy anew");
        if (!watched->guarded || !TABLE_GET(watch->opened, path))
            continue;
        opened = path;
        if (TABLE_GET(watch->opened_before, path))
            watch_obstruct(watch, path, ", and the runs open it rather than its copy");
    }
    return watch->obstacle ? watch->changed : opened;
}

static bool is_watched(const struct watch *watch, const struct file *file)
{
    FOR_EACH (watched, watch->files)
        if (string_equals(watched->file->real, file->real))
            return true;
    return false;
}

/* Returns code that the run has opened, though it is no longer what was submitted; or NULL. */
static const char *learn_code(struct watch *watch, bool succeeded)
{
    const char *stale = NULL;
    bool unsure = false;
    FOR_EACH_KEY (path, watch->opened) {
        struct file *file = file_find(&watch->ledgers->files, path);
        file_refresh(file);
        bool is_code = file->kind == FILE_BINARY || file->kind == FILE_SCRIPT ||
                       role_is_code(role_by_name(path));
        if (!is_code || !file->real || is_watched(watch, file) || FIND(watch->observed, path))
            continue;
        struct pin pin = pin_find(&watch->ledger->pins, path);
        /* Whoever wrote it has opened it too. The next run shows whether it is needed. */
        bool written = file->modified > watch->run_began;
        bool changed = pin.version ? !file_has_version(&watch->ledgers->files, file, pin.version)
                                   : watch_finds_newer(watch, file);
        unsure |= written && !TABLE_GET(watch->opened_before, path);
        if (written)
            continue;
        stale = changed ? file->path : stale;
        if (!changed || pin.kept || TABLE_GET(watch->opened_before, path)) {
            *APPEND(&watch->arena, &watch->observed) = file->path;
            watch->outdated = true;
        }
    }
    watch->has_learnt = succeeded && !stale && !unsure;
    return stale;
}

/* Returns a changed file that was opened, or NULL. */
static const char *review_openings(struct watch *watch, bool succeeded)
{
    review_end_of_command(watch);
    const char *changed = check_guards(watch);
    if (!changed && watch->observes && !watch->has_learnt)
        changed = learn_code(watch, succeeded);
    if (watch->has_learnt && !changed)
        table_free(&watch->opened);
    table_free(&watch->opened_before);
    watch->opened_before = watch->opened;
    watch->opened = (struct text_set){0};
    watch->observes = false;
    return changed;
}

/* ---- What it has written ---- */

/* One write may be the user's. Two runs in a row, or a removal, are the program's. */
static void learn_role(struct watch *watch, struct watched *watched, bool succeeded)
{
    const char *path = watched->file->path;
    struct ledger *ledgers[] = {&watch->ledgers->own, &watch->ledgers->baseline};
    bool written = watched->file->writes != watched->writes;
    bool again = watched->pin->written || !watched->file->real;
    if (!written && succeeded)
        ledger_set_role(watch->ledger, path, ROLE_INPUT);
    /* Twins and their rivals write the same files. */
    for (size_t i = 0; written && i < COUNT_OF(ledgers); i++) {
        struct pin *pin = pin_entry(&ledgers[i]->pins, path);
        if (!pin || role_is_settled(pin->role, ROLE_ARGUMENT))
            continue;
        pin->written = true;
        if (again)
            ledger_set_role(ledgers[i], path, ROLE_OUTPUT);
    }
    catch_up(watched);
}

/* The writes that were taken for the runs' own may have been the user's after all. */
static bool was_left_alone(const struct watch *watch, const struct watched *watched)
{
    return !watched->settled && (watched->is_output || watched->pin->written) &&
           watched->has_ticked && watched->file->real && watched->file->writes == watched->writes &&
           !is_as_pinned(watch, watched);
}

int review_end(struct watch *watch, bool succeeded, struct error *err)
{
    const char *changed = review_openings(watch, succeeded);
    if (changed)
        return error_set(err, ERROR_CONFLICT, "%s has changed, and the run may have used it",
                         changed);
    FOR_EACH (watched, watch->files) {
        if (watched->copied || watched->guarded)
            continue;
        file_refresh(watched->file);
        if (succeeded && was_left_alone(watch, watched)) {
            ledger_set_role(watch->ledger, watched->file->path, ROLE_INPUT);
            catch_up(watched);
            watch->is_mixed = true;
            watch_obstruct(watch, watched->file->path,
                           ", perhaps during the earlier runs, which are set apart; name it under "
                           "`outputs` if only some runs write it");
        }
        if (!watched->settled && !watched->is_output)
            learn_role(watch, watched, succeeded);
        if (watched->settled && !changed && !is_as_pinned(watch, watched))
            changed = watched->file->path;
    }
    watch->has_run |= succeeded;
    return changed ? error_set(err, ERROR_CONFLICT, "%s changed before the run's end", changed) : 0;
}

bool review_vouches(const struct watch *watch)
{
    FOR_EACH (watched, watch->files)
        if (!watched->settled && !watched->copied && !watched->guarded && watched->file->real &&
            watched->file->writes == watched->writes && !is_as_pinned(watch, watched))
            return false;
    return true;
}
