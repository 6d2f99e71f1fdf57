#include "agent/output/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

/* Seconds. Some parallel file systems keep only whole ones. */
enum { COARSEST_TIMESTAMP = 2 };
/* Reading all of a file that grows with every run would cost the square of their number. */
enum { HASHED_AT_EACH_END = 512 * 1024, CHUNK_BYTES = 32 * 1024 };
/* Older kernel headers lack them. */
enum { MAGIC_XFS = 0x58465342, MAGIC_ZFS = 0x2fc12fc1, MAGIC_FUSE = 0x65735546 };

#define READS (IN_ACCESS | IN_CLOSE_NOWRITE)
static const uint32_t event_masks[EVENT_CLASSES] = {[FIRST_USE] = READS | IN_MODIFY,
                                                    [FIRST_ACCESS] = IN_ACCESS | IN_MODIFY,
                                                    [FIRST_CHANGE] = IN_MODIFY | IN_ATTRIB |
                                                                     IN_MOVE_SELF | IN_DELETE_SELF};

/* ---- Files ---- */

int64_t nanoseconds(struct timespec time)
{
    const int64_t farthest = INT64_MAX / 1000000000 - 1;
    return MAX(MIN(time.tv_sec, farthest), -farthest) * 1000000000 + time.tv_nsec;
}

static void note_file_system(struct open_file *file)
{
    static const uint32_t local[] = {EXT4_SUPER_MAGIC, MAGIC_XFS,   BTRFS_SUPER_MAGIC,    MAGIC_ZFS,
                                     F2FS_SUPER_MAGIC, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC};
    struct statfs system = {0};
    fstatfs(file->fd, &system);
    for (size_t i = 0; i < COUNT_OF(local); i++)
        file->is_local |= (uint32_t)system.f_type == local[i];
    file->keeps_removed = system.f_type == NFS_SUPER_MAGIC || system.f_type == MAGIC_FUSE;
}

int open_file(const char *path, struct open_file *file)
{
    const int flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC;
    *file = (struct open_file){.fd = -1};
    /* Merely opening a named pipe would release its writer, to die of SIGPIPE. */
    if (stat(path, &file->status) == 0 && !S_ISREG(file->status.st_mode)) {
        errno = EINVAL;
        return -1;
    }
    /* Its time of access is evidence, which only its owner can leave alone. */
    file->fd = open(path, flags | O_NOATIME);
    if (file->fd < 0 && errno == EPERM)
        file->fd = open(path, flags);
    if (file->fd < 0)
        return -1;
    if (fstat(file->fd, &file->status) < 0 || !S_ISREG(file->status.st_mode)) {
        close_variable(&file->fd);
        errno = EINVAL;
        return -1;
    }
    struct statx more;
    if (statx(file->fd, "", AT_EMPTY_PATH, STATX_BTIME, &more) == 0 &&
        (more.stx_mask & STATX_BTIME))
        file->born = nanoseconds((struct timespec){more.stx_btime.tv_sec, more.stx_btime.tv_nsec});
    note_file_system(file);
    return 0;
}

static uint64_t hash_range(uint64_t hash, int fd, off_t from, off_t to)
{
    uint64_t words[CHUNK_BYTES / sizeof hash + 1];
    for (ssize_t count; from < to; from += count) {
        if ((count = pread(fd, words, (size_t)MIN(to - from, CHUNK_BYTES), from)) <= 0)
            break;
        memset((char *)words + count, 0, sizeof hash);
        for (size_t i = 0; i * sizeof hash < (size_t)count; i++) {
            hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15;
            hash ^= hash >> 32;
        }
    }
    return hash;
}

/* Of the first `size` bytes. */
static uint64_t hash_start(int fd, off_t size)
{
    off_t head = MIN(size, HASHED_AT_EACH_END);
    return hash_range(hash_range(1, fd, 0, head), fd, MAX(head, size - HASHED_AT_EACH_END), size);
}

/* 0 if it is the only one. */
static uint64_t hash_last_line(int fd, off_t size)
{
    char tail[1024];
    off_t from = MAX(size - (off_t)sizeof tail, 0);
    ssize_t count = pread(fd, tail, (size_t)(size - from), from);
    const char *end = count > 1 ? memrchr(tail, '\n', (size_t)count - 1) : NULL;
    return end || from ? hash_range(1, fd, from + (end ? end - tail : 0), size) : 0;
}

/* Where it cannot tell, as in tmpfs, it is always true. */
static bool has_dirty_page(int fd)
{
    unsigned char is_cached = 1;
    void *first = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
    if (first == MAP_FAILED)
        return true;
    if (posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) == 0)
        mincore(first, 1, &is_cached);
    munmap(first, 1);
    return is_cached & 1;
}

/* ---- Before the step ---- */

/* A quick run that writes the same bytes again would otherwise leave the same timestamp. */
static void set_time_back(struct open_file *file)
{
    time_t safe = time(NULL) - COARSEST_TIMESTAMP;
    if (file->status.st_mtim.tv_sec > safe &&
        futimens(file->fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = safe}}) == 0)
        fstat(file->fd, &file->status);
}

/* The kernel reads and writes the page for us, as we would die if the file had shrunk meanwhile.
 * Returns its first byte after flipping it, or -1. */
static int flip_first_byte(char *page)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    unsigned char byte = 0;
    bool flipped = write(ends[1], page, 1) == 1 && read(ends[0], &byte, 1) == 1;
    byte = (unsigned char)~byte;
    flipped = flipped && write(ends[1], &byte, 1) == 1 && read(ends[0], page, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return flipped ? byte : -1;
}

/* The last, which also goes if a Fortran program cuts the file after its first record. */
static void hold_page(struct witness *witness)
{
    off_t offset = (witness->old.status.st_size - 1) / getpagesize() * getpagesize();
    char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE, witness->old.fd, offset);
    if (page == MAP_FAILED)
        return;
    madvise(page, 1, MADV_DONTFORK);
    witness->page = page;
    witness->mark = flip_first_byte(page);
    witness->was_held = witness->mark >= 0;
}

struct witness *witness_take(const char *path, struct hazards hazards, struct arena *arena)
{
    struct open_file old;
    if (open_file(path, &old) < 0)
        return NULL;
    if (hazards.writes_elsewhere && !old.is_local)
        set_time_back(&old);
    /* Only where the hash brings all of it back into the cache. */
    bool is_clean = hazards.only_touches && old.is_local &&
                    old.status.st_size <= HASHED_AT_EACH_END && fdatasync(old.fd) == 0 &&
                    !has_dirty_page(old.fd);
    struct witness *witness = arena_new(arena, struct witness);
    *witness = (struct witness){
        arena_text(arena, path), old, .hash = hash_start(old.fd, old.status.st_size),
        .last_line = hash_last_line(old.fd, old.status.st_size), .was_clean = is_clean};
    if (old.status.st_size && !(hazards.removes_directory && old.keeps_removed))
        hold_page(witness);
    close_variable(&witness->old.fd);
    return witness;
}

void witnesses_listen(struct witnesses witnesses, struct listeners *listeners)
{
    for (int i = 0; witnesses.count && !listeners->are_open && i < EVENT_CLASSES; i++)
        listeners->instances[i] = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    listeners->are_open |= witnesses.count > 0;
    FOR_EACH (each, witnesses) {
        struct witness *witness = *each;
        witness->was_watched = true;
        for (int i = 0; i < EVENT_CLASSES; i++) {
            witness->watches[i] = inotify_add_watch(listeners->instances[i], witness->path,
                                                    event_masks[i] | IN_ONESHOT);
            witness->was_watched &= witness->watches[i] >= 0;
        }
    }
}

/* ---- After it ---- */

static void take_events(struct witnesses witnesses, int instance, enum event_class kind)
{
    FOR_EACH (each, witnesses)
        inotify_rm_watch(instance, (*each)->watches[kind]);
    for (struct inotify_event event; read(instance, &event, sizeof event) > 0;)
        FOR_EACH (each, witnesses)
            if ((*each)->watches[kind] == event.wd)
                (*each)->events[kind] |= event.mask & event_masks[kind];
}

void witnesses_hear(struct witnesses witnesses, const struct listeners *listeners)
{
    for (enum event_class kind = 0; witnesses.count && kind < EVENT_CLASSES; kind++)
        take_events(witnesses, listeners->instances[kind], kind);
    FOR_EACH (each, witnesses) {
        struct witness *witness = *each;
        witness->was_truncated =
            witness->was_held && flip_first_byte(witness->page) != (unsigned char)~witness->mark;
        if (witness->page)
            munmap(witness->page, 1);
        witness->page = NULL;
    }
}

bool witness_knows(const struct witness *witness, const struct open_file *file)
{
    const struct open_file *old = &witness->old;
    return file->status.st_dev == old->status.st_dev && file->status.st_ino == old->status.st_ino &&
           (witness->was_held || file->born == old->born);
}

bool looks_touched(const struct stat *status)
{
    return nanoseconds(status->st_atim) == nanoseconds(status->st_mtim);
}

/* What another node does raises no event here. */
static bool saw_every_use(const struct witness *witness)
{
    return witness->was_watched && (witness->old.is_local || witness->events[FIRST_CHANGE]);
}

static bool was_read_first(const struct witness *witness)
{
    return witness->events[FIRST_USE] & READS;
}

static bool was_written_here(const struct witness *witness)
{
    return (witness->events[FIRST_USE] | witness->events[FIRST_CHANGE]) & IN_MODIFY;
}

/* `touch -m`, or a copy of the stale text, would leave the same traces. */
static enum writing judge_same_text(const struct habit *habit)
{
    return habit->writes && !habit->appends ? WROTE_ALL : WROTE_END_OR_ALL;
}

/* It was truncated or replaced, so the old text is there only if the run has copied it. */
static enum writing judge_afresh(const struct witness *witness, bool has_grown,
                                 const struct habit *habit)
{
    bool saw_all = saw_every_use(witness);
    if (saw_all && !was_read_first(witness))
        return WROTE_ALL;
    if (!has_grown)
        return judge_same_text(habit);
    if (habit->discards)
        return WROTE_ALL;
    /* What is moved away, or written over, may have been read as a backup or for a restart. */
    bool was_copied =
        saw_all && !witness->was_truncated && !(witness->events[FIRST_CHANGE] & IN_MOVE_SELF);
    return was_copied ? WROTE_END : WROTE_END_OR_ALL;
}

static bool saw_truncations(const struct witness *witness, const struct open_file *file)
{
    /* Another node's leaves our page alone. */
    return witness->was_held && (file->is_local || witness->events[FIRST_CHANGE]);
}

static bool wrote_less_than_all(const struct witness *witness, const struct open_file *file,
                                struct effort effort)
{
    off_t growth = file->status.st_size - witness->old.status.st_size;
    return was_written_here(witness) && effort.bytes >= MAX(growth, 1) &&
           effort.bytes < file->status.st_size;
}

/* Only a program whose output never varies can write all the old text again. */
static bool has_varied(const struct witness *witness, const struct open_file *file,
                       struct effort effort)
{
    off_t old_size = witness->old.status.st_size;
    off_t length = MIN(MIN(old_size, file->status.st_size - old_size), HASHED_AT_EACH_END);
    return effort.last_size && file->status.st_size > effort.last_size &&
           effort.bytes != file->status.st_size &&
           hash_range(1, file->fd, 0, length) !=
               hash_range(1, file->fd, old_size, old_size + length);
}

static enum writing judge_in_place(const struct witness *witness, const struct open_file *file,
                                   bool has_grown, struct effort effort, const struct habit *habit)
{
    if (!has_grown) {
        bool is_as_old =
            nanoseconds(file->status.st_mtim) == nanoseconds(witness->old.status.st_mtim);
        bool was_touched =
            witness->events[FIRST_CHANGE] ||
            (!(witness->was_watched && file->is_local) && looks_touched(&file->status));
        if (!was_written_here(witness) && (is_as_old || was_touched))
            return WROTE_NOTHING;
        return witness->was_clean && has_dirty_page(file->fd) ? WROTE_ALL : judge_same_text(habit);
    }
    if (wrote_less_than_all(witness, file, effort))
        return WROTE_END;
    if (habit->overwrites)
        return WROTE_ALL;
    bool is_append = !habit->signs.may_overwrite || habit->signs.appends || habit->appends ||
                     has_varied(witness, file, effort);
    return saw_truncations(witness, file) && is_append ? WROTE_END : WROTE_END_OR_ALL;
}

/* Of a file that was written in place, and has kept its size. */
static bool may_leave_old_text(const struct witness *witness, const struct open_file *file,
                               struct effort effort, const struct habit *habit)
{
    off_t size = file->status.st_size;
    if (wrote_less_than_all(witness, file, effort))
        return true;
    return saw_truncations(witness, file) && !habit->signs.is_fortran && effort.bytes != size &&
           witness->last_line && witness->last_line == hash_last_line(file->fd, size);
}

/* It no longer begins with the old text. */
static enum writing judge_changed(const struct witness *witness, const struct open_file *file,
                                  struct effort effort, struct habit *habit)
{
    off_t old_size = witness->old.status.st_size;
    bool is_same_file = witness_knows(witness, file);
    bool saw_all = saw_every_use(witness);
    bool was_edited = !witness->was_truncated && was_written_here(witness) &&
                      (!is_same_file || (file->status.st_size > old_size &&
                                         wrote_less_than_all(witness, file, effort)));
    if (saw_all && !(witness->events[FIRST_ACCESS] & IN_ACCESS) && !was_edited) {
        habit->overwrites |= is_same_file && !witness->was_truncated;
        return WROTE_ALL;
    }
    habit->overwrites |= !saw_all && is_same_file && !witness->was_truncated;
    habit->discards |= saw_all && file->status.st_size < old_size;
    bool made_backup = (witness->events[FIRST_CHANGE] & IN_MOVE_SELF) ||
                       effort.bytes == old_size + file->status.st_size;
    return saw_all && !made_backup && !habit->discards ? WROTE_EDIT : WROTE_EDIT_OR_ALL;
}

enum writing witness_judge(const struct witness *witness, const struct open_file *file,
                           struct effort effort, struct habit *habit)
{
    off_t old_size = witness->old.status.st_size;
    bool has_grown = file->status.st_size > old_size;
    bool is_same_file = witness_knows(witness, file);
    /* It may be added to first, and then replaced, as by `sed -i`. */
    bool is_afresh =
        witness->was_truncated || (!is_same_file && !(witness->events[FIRST_USE] & IN_MODIFY));
    habit->keeps_file = is_same_file;
    if (!old_size)
        return has_grown || !is_same_file ? WROTE_ALL : WROTE_NOTHING;
    enum writing writing;
    if (file->status.st_size < old_size || hash_start(file->fd, old_size) != witness->hash) {
        writing = judge_changed(witness, file, effort, habit);
    } else {
        writing = is_afresh ? judge_afresh(witness, has_grown, habit)
                            : judge_in_place(witness, file, has_grown, effort, habit);
        habit->appends |= writing == WROTE_END;
        habit->overwrites |= writing == WROTE_ALL && !is_afresh;
    }
    bool is_in_place = is_same_file && !is_afresh && file->status.st_size == old_size;
    return writing != WROTE_NOTHING && is_in_place &&
                   may_leave_old_text(witness, file, effort, habit)
               ? WROTE_OVER
               : writing;
}
