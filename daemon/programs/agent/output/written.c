#include "agent/output/written.h"

#include <errno.h>
#include <stdlib.h>

/* Of a wildcard's old matches, the newest get one. */
enum { MOST_WITNESSES = 64 };
/* Two are already too many for a metric. */
enum { MOST_FOUND = 32 };
/* Nanoseconds by which a file server's clock may be behind ours. */
#define GREATEST_SKEW (300 * (int64_t)1000000000)

/* ---- Before the step ---- */

struct recent_file {
    char *path;
    int64_t modified;
};

struct census {
    struct step_search *search;
    struct recent_file recent[MOST_WITNESSES];
    size_t oldest; /* among them, or a free place */
};

static void note_recent(struct census *census, const char *path, int64_t modified)
{
    struct recent_file *recent = census->recent;
    if (recent[census->oldest].path && recent[census->oldest].modified >= modified)
        return;
    free(recent[census->oldest].path);
    recent[census->oldest] = (struct recent_file){xstrdup(path), modified};
    for (size_t i = 0; i < MOST_WITNESSES && recent[census->oldest].path; i++)
        if (!recent[i].path || recent[i].modified < recent[census->oldest].modified)
            census->oldest = i;
}

static bool list_match(void *context, const char *name, const char *path)
{
    struct census *census = context;
    struct step_search *search = census->search;
    struct stat status;
    /* Runs that make a new report each leave thousands, which are not worth a look at each. */
    if (search->trail->creates && search->listing.count >= MOST_WITNESSES) {
        listing_add(&search->listing, name, -1, 0, search->arena);
    } else if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        int64_t modified = nanoseconds(status.st_mtim);
        listing_add(&search->listing, name, status.st_size, modified, search->arena);
        if (!search->most_listed)
            note_recent(census, path, modified);
    }
    return !search->most_listed || search->listing.count <= search->most_listed;
}

static const struct witness *witness_at(const struct step_search *search, const char *path)
{
    FOR_EACH (witness, search->witnesses)
        if (string_equals((*witness)->path, path))
            return *witness;
    return NULL;
}

static void add_witness(struct step_search *search, const char *path)
{
    if (!path || witness_at(search, path))
        return;
    AUTO_FREE char *parent = path_directory(path);
    struct hazards hazards = {!path_is_within(search->directory, parent) &&
                                  !search->habit->keeps_file,
                              search->has_ranks, !search->habit->writes};
    struct witness *witness = witness_take(path, hazards, search->arena);
    if (witness)
        *APPEND(search->arena, &search->witnesses) = witness;
}

void written_prepare(struct step_search *search)
{
    struct census census = {.search = search};
    FOR_EACH (wildcard, search->wildcards)
        search->gave_up =
            search->gave_up || !matches_visit(search->directory, *wildcard, list_match, &census);
    listing_sort(&search->listing);
    bool is_cursory = search->trail->creates && search->listing.count > MOST_WITNESSES;
    for (size_t i = 0; i < MOST_WITNESSES; i++) {
        if (!is_cursory)
            add_witness(search, census.recent[i].path);
        free(census.recent[i].path);
    }
    add_witness(search, search->latest->last_path);
    add_witness(search, search->trail->last_path);
    /* A link such as `latest` may be turned back to it. */
    add_witness(search, search->trail->last_target);
}

/* ---- After it ---- */

static const struct witness *witness_of(const struct step_search *search,
                                        const struct open_file *file)
{
    FOR_EACH (witness, search->witnesses)
        if (witness_knows(*witness, file))
            return *witness;
    return NULL;
}

static bool is_before_run(const struct step_search *search, const struct open_file *file,
                          int64_t moment)
{
    return moment < search->began - (file->is_local ? 0 : GREATEST_SKEW);
}

static enum writing judge(struct step_search *search, const char *path,
                          const struct listed_file *listed, struct written_file *written)
{
    const struct open_file *file = &written->file;
    const struct stat *status = &file->status;
    const struct witness *witness = witness_of(search, file);
    /* It has come from another name, or by a link. */
    bool is_older =
        is_before_run(search, file, file->born ? file->born : nanoseconds(status->st_ctim));
    if (!witness && is_older && !listed &&
        is_before_run(search, file, nanoseconds(status->st_mtim)))
        return WROTE_NOTHING;
    if (witness || ((witness = witness_at(search, path)) && !is_older)) {
        written->old_size = witness->old.status.st_size;
        written->old_text = witness->copy;
        return witness_judge(witness, file, search->effort, search->habit);
    }
    if (witness)
        return is_before_run(search, file, nanoseconds(status->st_mtim)) ? WROTE_NOTHING
                                                                         : WROTE_SOME;
    if (listed && listed->size == status->st_size)
        return looks_touched(status) ? WROTE_NOTHING : WROTE_ALL;
    if (listed ? listed->size > status->st_size || (file->born && !is_older) : !is_older)
        return WROTE_ALL;
    return WROTE_SOME;
}

static bool is_as_listed(const struct listed_file *listed, const char *path)
{
    struct stat status;
    return listed->size < 0 || (stat(path, &status) == 0 && status.st_size == listed->size &&
                                nanoseconds(status.st_mtim) == listed->modified);
}

/* A link may give it a second name. */
static bool was_found(const struct step_search *search, const struct stat *status)
{
    FOR_EACH (other, search->found)
        if (other->file.status.st_dev == status->st_dev &&
            other->file.status.st_ino == status->st_ino)
            return true;
    return false;
}

static void note_trail(struct trail *trail, const char *path, bool is_new, int64_t size)
{
    free(trail->last_path);
    free(trail->last_target);
    *trail = (struct trail){xstrdup(path), realpath(path, NULL), is_new, size};
}

static bool look_at_match(void *context, const char *name, const char *path)
{
    struct step_search *search = context;
    const struct listed_file *listed = listing_find(&search->listing, name);
    struct written_file written = {.writing = WROTE_NOTHING};
    if (listed && !witness_at(search, path) && is_as_listed(listed, path)) {
        written.file.fd = -1;
    } else if (open_file(path, &written.file) < 0) {
        if (errno == ENOENT || errno == ENOTDIR || errno == EINVAL)
            return true;
        written.fault = arena_format(search->arena, "cannot read %s: %s", name, strerror(errno));
    } else if (!was_found(search, &written.file.status)) {
        written.writing = judge(search, path, listed, &written);
    }
    if (written.writing == WROTE_NOTHING && !written.fault) {
        close_variable(&written.file.fd);
        search->has_stale = true;
        return true;
    }
    written.name = arena_text(search->arena, name);
    *APPEND(search->arena, &search->found) = written;
    bool may_be_stale =
        written.writing == WROTE_END_OR_ALL && written.old_size == written.file.status.st_size;
    if (!search->most_listed && !written.fault && !may_be_stale) {
        note_trail(search->trail, path, !listed, written.file.status.st_size);
        note_trail(search->latest, path, !listed, written.file.status.st_size);
        search->habit->writes = true;
    }
    return search->found.count < MOST_FOUND;
}

void written_find(struct step_search *search)
{
    search->trail->creates = false;
    FOR_EACH (wildcard, search->wildcards)
        if (!search->gave_up && (!search->found.count || search->most_listed))
            matches_visit(search->directory, *wildcard, look_at_match, search);
}
