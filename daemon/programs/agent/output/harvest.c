#include "agent/output/harvest.h"

#include "core/syntax/wildcard.h"
#include "reading/kept.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <time.h>
#include <unistd.h>

enum { MOST_KEPT_MIB = 16, MOST_KEPT = MOST_KEPT_MIB << 20, CHUNK_BYTES = 32 * 1024 };
/* The files around a `from` that are listed in case it finds nothing: at most, and for each
 * configuration once another has found its file. */
enum { MOST_NEIGHBOURS = 20000, FEW_NEIGHBOURS = 2000, MOST_STRAYS_NAMED = 5 };
/* Of a file that is kept only in case a `from` was forgotten. */
enum { SMALL_FILE_BYTES = 1 << 20 };

struct wanted_file {
    const char *from, *source;
    struct texts wildcards;
    enum file_need need;
    struct step_search search, neighbours; /* the second has no wildcards if it is not made */
    struct strings strays;                 /* in the arena */
};

/* ---- Before a step ---- */

void harvest_want(struct harvest *harvest, const char *source, const char *from,
                  const char *wildcard, enum file_need need)
{
    struct arena *arena = harvest->arena;
    struct wanted_file *wanted = FIND(harvest->wanted, from);
    if (wanted) {
        wanted->need = MAX(wanted->need, need);
        return;
    }
    wanted = APPEND(arena, &harvest->wanted);
    *wanted = (struct wanted_file){from, source, .need = need};
    const char *plain =
        arena_keep(arena, wildcard ? wildcard_without_classes(wildcard) : wildcard_escape(from));
    *APPEND(arena, &wanted->wildcards) = plain;
    if (wildcard && !string_equals(wildcard, plain))
        *APPEND(arena, &wanted->wildcards) = wildcard;
}

static struct trail *trail_of(const struct harvest *harvest, const struct wanted_file *wanted,
                              bool is_late)
{
    AUTO_FREE char *key = xformat("%d %d %s", harvest->configuration, is_late, wanted->source);
    return TABLE_PUT(&harvest->memory->trails, key);
}

/* Configurations may have code of their own, and the first run may show more. */
static void note_signs(const struct harvest *harvest, const char *writer, const char *from,
                       struct signs *signs)
{
    signs_in_text(signs, writer, from);
    FOR_EACH (code, harvest->code) {
        AUTO_FREE char *key = xformat("%s\n%s", writer, code->path);
        if (set_add(&harvest->memory->searched, key))
            signs_in_file(signs, code->path, code->is_own, from);
    }
}

static struct step_search search_for(struct harvest *harvest, const struct wanted_file *wanted)
{
    const struct spec *spec = harvest->spec;
    AUTO_FREE char *command = record_dump(command_source, &spec->command);
    AUTO_FREE char *writer =
        xformat("%s\n%s", harvest->is_late ? spec->after_each : command, wanted->source);
    struct habit *habit = TABLE_PUT(&harvest->memory->habits, writer);
    note_signs(harvest, writer, wanted->source, &habit->signs);
    habit->writes |= harvest->has_succeeded && wanted->need == NEED_REQUIRED && !spec->after_each;
    return (struct step_search){harvest->directory,
                                wanted->wildcards,
                                harvest->began,
                                habit,
                                trail_of(harvest, wanted, harvest->is_late),
                                TABLE_PUT(&harvest->memory->latest, wanted->source),
                                .has_ranks = !harvest->is_late,
                                .arena = harvest->arena};
}

/* A slip is in the file's name, or in its directory's. */
static struct texts surroundings_of(const char *wildcard, struct arena *arena)
{
    const char *name = path_basename(wildcard);
    struct texts wildcards = {0};
    *APPEND(arena, &wildcards) = arena_format(arena, "%.*s*", (int)(name - wildcard), wildcard);
    *APPEND(arena, &wildcards) = arena_format(arena, "*/%s", name);
    if (name != wildcard)
        *APPEND(arena, &wildcards) = "*";
    return wildcards;
}

static struct step_search list_roughly(const struct harvest *harvest, struct texts wildcards)
{
    struct trail *none = arena_new(harvest->arena, struct trail);
    struct step_search search = {harvest->directory,
                                 wildcards,
                                 harvest->began,
                                 arena_new(harvest->arena, struct habit),
                                 none,
                                 none,
                                 .most_listed = MOST_NEIGHBOURS,
                                 .arena = harvest->arena};
    written_prepare(&search);
    return search;
}

static void list_neighbours(struct harvest *harvest, struct wanted_file *wanted)
{
    struct arena *arena = harvest->arena;
    struct text_set *crowded = &harvest->memory->crowded;
    wanted->neighbours = (struct step_search){0};
    if (wanted->need == NEED_NONE || trail_of(harvest, wanted, false)->last_path ||
        trail_of(harvest, wanted, true)->last_path ||
        (wanted->search.habit->writes && TABLE_GET(*crowded, wanted->source)))
        return;
    wanted->neighbours = list_roughly(harvest, surroundings_of(wanted->wildcards.items[0], arena));
    if (wanted->neighbours.listing.count > FEW_NEIGHBOURS)
        set_add(crowded, wanted->source);
}

/* What our reaped descendants have written so far, or -1. */
static int64_t written_by_children(void)
{
    static const char *const paths[] = {"/proc/self/io", "/proc/thread-self/io"};
    int64_t counts[COUNT_OF(paths)];
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        AUTO_CLOSE int fd = open(paths[i], O_RDONLY | O_CLOEXEC);
        char text[512] = "";
        const char *line = read(fd, text, sizeof text - 1) > 0 ? strstr(text, "wchar:") : NULL;
        if (!line)
            return -1;
        counts[i] = strtoll(line + strlen("wchar:"), NULL, 10);
    }
    return counts[0] - counts[1];
}

/* The step may carry some of their values over. */
static void copy_old_texts(struct harvest *harvest)
{
    int *copies = &harvest->memory->copies;
    if (!harvest->witnesses.count)
        return;
    if (*copies <= 0)
        *copies = memfd_create("old texts", MFD_CLOEXEC);
    if (ftruncate(*copies, 0) < 0 || lseek(*copies, 0, SEEK_SET) < 0)
        return;
    int64_t used = 0;
    FOR_EACH (each, harvest->witnesses) {
        struct witness *witness = *each;
        int64_t size = witness->old.status.st_size;
        struct open_file file;
        if (used + size > MOST_KEPT / 2 || open_file(witness->path, &file) < 0)
            continue;
        ssize_t count = sendfile(*copies, file.fd, NULL, (size_t)size);
        close(file.fd);
        witness->copy = (struct excerpt){*copies, used, count == size ? size : 0};
        used += MAX(count, 0);
    }
}

void harvest_begin(struct harvest *harvest)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    harvest->is_late = harvest->began != 0;
    if (!harvest->is_late)
        harvest->began = nanoseconds(now);
    harvest->witnesses = (struct witnesses){0};
    FOR_EACH (wanted, harvest->wanted) {
        wanted->search = search_for(harvest, wanted);
        written_prepare(&wanted->search);
        FOR_EACH (witness, wanted->search.witnesses)
            *APPEND(harvest->arena, &harvest->witnesses) = *witness;
    }
    FOR_EACH (wanted, harvest->wanted)
        list_neighbours(harvest, wanted);
    static const char *any_name[] = {"*"};
    if (harvest->may_lack_from)
        harvest->others = list_roughly(harvest, (struct texts){any_name, .count = 1});
    copy_old_texts(harvest);
    harvest->written_before = harvest->witnesses.count ? written_by_children() : -1;
    witnesses_listen(harvest->witnesses, &harvest->memory->listeners);
}

/* ---- After it ---- */

void harvest_end(struct harvest *harvest)
{
    witnesses_hear(harvest->witnesses, &harvest->memory->listeners);
    harvest->witnesses = (struct witnesses){0};
}

static int copy_to_log(struct log *log, int fd, struct extent *part, struct error *err)
{
    char chunk[CHUNK_BYTES];
    int64_t start = log->size;
    for (int64_t done = 0; done < part->length; done = log->size - start) {
        ssize_t count =
            pread(fd, chunk, (size_t)MIN(part->length - done, CHUNK_BYTES), part->offset + done);
        if (count <= 0)
            return error_set(err, ERROR_CONFLICT, "it changed while it was read, after the run");
        if (log_append(log, chunk, (size_t)count, err) < 0)
            return -1;
    }
    part->offset = start;
    return 0;
}

static bool is_edit(const struct written_file *written)
{
    return written->writing == WROTE_EDIT || written->writing == WROTE_EDIT_OR_ALL;
}

static struct kept_text part_of(const struct written_file *written, struct arena *arena)
{
    int64_t start = written->writing == WROTE_END ? written->old_size : 0;
    struct kept_text kept = {.name = written->name,
                             .part = {start, written->file.status.st_size - start},
                             .fault = written->fault};
    if (written->writing == WROTE_END_OR_ALL)
        kept.unsure = written->old_size;
    else if (written->writing == WROTE_SOME || is_edit(written))
        kept.unsure = UNSURE_ANYWHERE;
    else if (written->writing == WROTE_OVER)
        kept.fault =
            arena_format(arena,
                         "the run wrote over %s without truncating it, so an earlier "
                         "run's text may still stand in it; remove the file in `before_each`",
                         kept.name);
    return kept;
}

/* An edit follows the old text, by which the reader tells what is new in it. */
static int copy_text(struct harvest *harvest, const struct written_file *written, int64_t room,
                     struct kept_text *kept, struct error *err)
{
    struct extent old = {written->old_text.offset, written->old_text.length};
    bool has_old = is_edit(written) && old.length &&
                   harvest->kept_bytes + old.length + kept->part.length <= room;
    if ((has_old && copy_to_log(harvest->log, written->old_text.fd, &old, err) < 0) ||
        copy_to_log(harvest->log, written->file.fd, &kept->part, err) < 0)
        return -1;
    if (has_old) {
        kept->part = (struct extent){old.offset, old.length + kept->part.length};
        kept->earlier = old.length;
        kept->may_be_anew = written->writing == WROTE_EDIT_OR_ALL;
        kept->unsure = 0;
    }
    return 0;
}

/* Takes over its descriptor. */
static void keep(struct harvest *harvest, struct written_file *written, int64_t room,
                 struct result_texts *texts)
{
    struct arena *arena = harvest->arena;
    FOR_EACH (known, harvest->kept) {
        if (known->late == harvest->is_late && !known->unwritten &&
            string_equals(known->name, written->name)) {
            close_variable(&written->file.fd);
            return;
        }
    }
    struct kept_text kept = part_of(written, arena);
    kept.late = harvest->is_late;
    struct result_text text = kept_text_open(&kept, written->file.fd, arena);
    struct error err;
    bool fits = harvest->kept_bytes + kept.part.length <= room;
    if (!fits)
        error_record(&err, ERROR_INVALID, "a run keeps at most %d MiB of its result files",
                     MOST_KEPT_MIB);
    if (!kept.fault && fits && copy_text(harvest, written, room, &kept, &err) == 0) {
        harvest->kept_bytes += kept.part.length;
        text = kept_text_open(&kept, harvest->log->fd, arena);
        close_variable(&written->file.fd);
    } else if (!kept.fault) {
        kept = (struct kept_text){.name = kept.name,
                                  .late = kept.late,
                                  .fault = arena_format(arena, "the text of %s was not kept: %s",
                                                        kept.name, err.message)};
    }
    *APPEND(arena, &harvest->kept) = kept;
    *APPEND(arena, texts) = text;
}

static bool is_text(const struct written_file *written)
{
    char head[1024];
    ssize_t count = pread(written->file.fd, head, sizeof head, 0);
    return count > 0 && !memchr(head, 0, (size_t)count);
}

/* Its own search has judged it, with better evidence. */
static bool is_wanted(const struct harvest *harvest, const char *name)
{
    FOR_EACH (wanted, harvest->wanted)
        FOR_EACH (wildcard, wanted->wildcards)
            if (wildcard_matches(*wildcard, name))
                return true;
    return false;
}

/* `after_each` may yet write the file that is wanted. */
static int64_t room_for_strays(const struct harvest *harvest)
{
    return harvest->spec->after_each && !harvest->is_late ? MOST_KEPT / 2 : MOST_KEPT;
}

/* Kept, so that `reread` can be given the right name. */
static void take_strays(struct harvest *harvest, struct wanted_file *wanted,
                        struct result_texts *texts)
{
    written_find(&wanted->neighbours);
    FOR_EACH (stray, wanted->neighbours.found) {
        if (!is_text(stray) || is_wanted(harvest, stray->name)) {
            close_variable(&stray->file.fd);
            continue;
        }
        if (!FIND(wanted->strays, stray->name))
            *APPEND(harvest->arena, &wanted->strays) = (char *)stray->name;
        keep(harvest, stray, room_for_strays(harvest), texts);
    }
}

static const char *explain_absence(const struct wanted_file *wanted, struct arena *arena)
{
    bool is_plain = !strpbrk(wanted->source, "*?");
    struct text message = {0};
    text_printf(&message,
                !wanted->search.has_stale ? "the run wrote no %s"
                : is_plain                ? "the run did not write to %s"
                                          : "the run wrote none of the files that match %s",
                wanted->from);
    const char *nearest = strings_nearest(&wanted->strays, wanted->from);
    size_t named = nearest != NULL;
    if (wanted->strays.count)
        text_printf(&message, ", but it did write %s", nearest ? nearest : "");
    FOR_EACH (name, wanted->strays)
        if (!string_equals(*name, nearest) && named < MOST_STRAYS_NAMED)
            text_printf(&message, "%s%s", named++ ? ", " : "", *name);
    text_append(&message, named < wanted->strays.count ? " and more" : "");
    return arena_keep(arena, text_take(&message));
}

static void note_absence(struct harvest *harvest, const struct wanted_file *wanted,
                         struct result_texts *texts)
{
    if (harvest->is_late && !wanted->neighbours.found.count)
        return;
    struct kept_text *kept = APPEND(harvest->arena, &harvest->kept);
    *kept = (struct kept_text){.name = wanted->from,
                               .late = harvest->is_late,
                               .unwritten = true,
                               .fault = explain_absence(wanted, harvest->arena)};
    *APPEND(harvest->arena, texts) = kept_text_open(kept, -1, harvest->arena);
}

struct result_texts harvest_take(struct harvest *harvest, int64_t printed)
{
    struct result_texts texts = {0};
    int64_t bytes = printed < 0 || harvest->written_before < 0
                        ? -1
                        : written_by_children() - harvest->written_before - printed;
    FOR_EACH (wanted, harvest->wanted) {
        wanted->search.effort = (struct effort){bytes, wanted->search.trail->last_size};
        written_find(&wanted->search);
        FOR_EACH (written, wanted->search.found)
            keep(harvest, written, MOST_KEPT, &texts);
    }
    FOR_EACH (wanted, harvest->wanted) {
        if (wanted->search.found.count)
            continue;
        if (wanted->neighbours.wildcards.count)
            take_strays(harvest, wanted, &texts);
        note_absence(harvest, wanted, &texts);
    }
    return texts;
}

void harvest_take_others(struct harvest *harvest, struct result_texts *texts)
{
    if (!harvest->may_lack_from)
        return;
    written_find(&harvest->others);
    FOR_EACH (other, harvest->others.found) {
        if (is_text(other) && other->file.status.st_size <= SMALL_FILE_BYTES &&
            !is_wanted(harvest, other->name))
            keep(harvest, other, room_for_strays(harvest), texts);
        else
            close_variable(&other->file.fd);
    }
}

void harvest_release(const struct harvest *harvest, struct result_texts texts,
                     struct findings *findings)
{
    FOR_EACH (text, texts) {
        if (text->part.fd < 0 || text->part.fd == harvest->log->fd)
            continue;
        FOR_EACH (misreading, findings->misreadings)
            if (misreading->text.fd == text->part.fd)
                misreading->text = (struct excerpt){.fd = -1};
        close(text->part.fd);
        text->part = (struct excerpt){.fd = -1};
    }
}
