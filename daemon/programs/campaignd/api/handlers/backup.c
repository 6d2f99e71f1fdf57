/* backup.c - copy the database beside the loop, which goes on meanwhile. */
#include "api/handlers/handlers.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "loop/log.h"
#include "store/store.h"

#include <microhttpd.h>
#include <sys/stat.h>

struct backup {
    struct store *frozen; /* NULL once it is thawed */
    int file;
    struct arena *arena; /* the request's, which waits meanwhile */
    const char *path;
    int64_t size;
    int outcome;
    struct error error;
};

static void thaw(void *state)
{
    struct backup *backup = state;
    if (backup->frozen)
        store_thaw(backup->frozen);
    backup->frozen = NULL;
}

static int choose_file(struct backup *backup, struct error *err)
{
    struct stat status;
    if (!*path_basename(backup->path) && directory_create(backup->path, err) < 0)
        return -1;
    if (stat(backup->path, &status) == 0 && S_ISDIR(status.st_mode)) {
        AUTO_FREE char *stamp = clock_stamp();
        backup->path = arena_format(backup->arena, "%s%scampaignd-%s.db", backup->path,
                                    *path_basename(backup->path) ? "/" : "", stamp);
    }
    if (lstat(backup->path, &status) < 0)
        return 0;
    return error_set(err, ERROR_CONFLICT,
                     "%s exists, and a backup replaces nothing; name a new file or a directory",
                     backup->path);
}

static void write_backup(void *state)
{
    struct backup *backup = state;
    struct stat status;
    if (choose_file(backup, &backup->error) < 0 ||
        database_copy(backup->file, -1, backup->path, &backup->error) < 0)
        backup->outcome = -1;
    else if (stat(backup->path, &status) == 0)
        backup->size = status.st_size;
}

static int reply_backup(struct request *request, struct error *err)
{
    struct backup *backup = request->state;
    thaw(backup);
    if (backup->outcome < 0) {
        *err = backup->error;
        return -1;
    }
    log_line(LOG_INFO, "backup written to %s", backup->path);
    struct backup_reply reply = {backup->path, backup->size};
    return reply_record(request, MHD_HTTP_CREATED, backup_reply, &reply);
}

int post_backup(struct request *request, struct error *err)
{
    struct backup_body body;
    if (request_body(request, backup_body, &body, err) < 0)
        return -1;
    if (body.path && *body.path != '/')
        return error_set(err, ERROR_INVALID, "path must be absolute");
    int file = request_leave_store(request, err) < 0 ? -1 : store_freeze(request->store, err);
    if (file < 0)
        return -1;
    char *path = path_join(request->server->state_directory, body.path ? body.path : "backups/");
    struct backup *backup = request->state = arena_new(&request->arena, struct backup);
    *backup = (struct backup){request->store, file, &request->arena,
                              .path = arena_keep(&request->arena, path)};
    request->free_state = thaw;
    return request_defer(request, write_backup, reply_backup);
}
