#include "identity/pins.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

bool role_is_code(enum role role)
{
    return role <= ROLE_LIBRARY;
}

struct pins pins_from(struct pin_list list)
{
    struct pins pins = {0};
    FOR_EACH (pin, list)
        *TABLE_PUT(&pins.table, pin->path) = *pin;
    return pins;
}

struct pin_list pins_list(const struct pins *pins, struct arena *arena)
{
    struct pin_list list = {0};
    FOR_EACH_VALUE (pin, pins->table)
        *APPEND(arena, &list) = *pin;
    return list;
}

void pins_free(struct pins *pins)
{
    table_free(&pins->table);
    arena_free(&pins->arena);
}

struct pin *pin_entry(const struct pins *pins, const char *path)
{
    return pins ? TABLE_GET(pins->table, path) : NULL;
}

struct pin pin_find(const struct pins *pins, const char *path)
{
    const struct pin *entry = pin_entry(pins, path);
    struct pin pin = entry ? *entry : (struct pin){.path = path, .role = ROLE_ARGUMENT};
    pin.real = pin.real ? pin.real : path;
    return pin;
}

void pin_put(struct pins *pins, const char *path, struct pin pin)
{
    pin.path = path;
    pin.real = pin.kept && !string_equals(pin.real, path) ? pin.real : NULL;
    record_keep(pin, &pin, &pins->arena);
    *TABLE_PUT(&pins->table, path) = pin;
}

void pins_below(const struct pins *pins, const char *directory, struct strings *paths)
{
    if (!pins)
        return;
    FOR_EACH_KEY (path, pins->table)
        if (path_is_within(path, directory) && !string_equals(path, directory))
            strings_add(paths, path);
}

/* ---- Copies ---- */

char *copy_path(const struct file_table *table, const char *version)
{
    return path_join(table->copies, version);
}

bool copy_exists(const struct file_table *table, const char *version)
{
    AUTO_FREE char *path = table->copies ? copy_path(table, version) : NULL;
    return path && access(path, R_OK) == 0;
}

int file_copy(const char *from, const char *to, struct error *err)
{
    AUTO_CLOSE int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return error_errno(err, "cannot read %s", from);
    int target = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);
    ssize_t count = target < 0 ? -1 : 1;
    while (count > 0)
        count = sendfile(target, source, NULL, 1 << 30);
    if (count < 0)
        error_errno(err, "cannot copy %s to %s", from, to);
    if (target >= 0 && close(target) < 0 && count == 0)
        return error_errno(err, "cannot write %s", to);
    return (int)count;
}

/* A copy is not synced: it is held against its hash before it is used. */
int copy_keep(struct file_table *table, struct file *file, const char *version, struct error *err)
{
    AUTO_FREE char *path = copy_path(table, version);
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size == file->size)
        return 0;
    AUTO_FREE char *draft = xformat("%s.XXXXXX", path);
    if (directory_create(table->copies, err) < 0)
        return -1;
    int reserved = mkostemp(draft, O_CLOEXEC);
    if (reserved < 0 || fchmod(reserved, 0700) < 0 || close(reserved) < 0)
        return error_errno(err, "cannot write %s", path);
    int outcome = file_copy(file->path, draft, err);
    file_refresh(file);
    if (outcome == 0 && !file_has_version(table, file, version))
        outcome = error_set(err, ERROR_CONFLICT, "%s is being written", file->path);
    if (outcome == 0 && rename(draft, path) < 0)
        outcome = error_errno(err, "cannot write %s", path);
    if (outcome < 0)
        unlink(draft);
    return outcome;
}
