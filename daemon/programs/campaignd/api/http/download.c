#include "api/http/download.h"

#include "campaign/files.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

enum { PIECE_BYTES = 1024 * 1024 };

struct download {
    const char *root, *path;
    int fd;
    int64_t left;
    struct text piece;
    int outcome;
    struct error error;
};

static void download_free(void *state)
{
    struct download *download = state;
    close_variable(&download->fd);
    text_free(&download->piece);
}

static void open_file(void *state)
{
    struct download *download = state;
    struct stat status;
    download->fd = confined_open(download->root, download->path, &download->error);
    if (download->fd < 0)
        download->outcome = -1;
    else if (fstat(download->fd, &status) < 0)
        download->outcome = error_errno(&download->error, "cannot read %s", download->path);
    else
        download->left = status.st_size;
}

static void read_piece(void *state)
{
    struct download *download = state;
    size_t wanted = download->left < PIECE_BYTES ? (size_t)download->left : PIECE_BYTES;
    text_truncate(&download->piece, 0);
    if (read_all(download->fd, wanted, &download->piece) < 0)
        download->outcome = error_errno(&download->error, "cannot read %s", download->path);
    else if (download->piece.length < wanted)
        download->outcome =
            error_set(&download->error, ERROR_CONFLICT, "%s has shrunk", download->path);
    download->left -= (int64_t)wanted;
    if (!download->left)
        close_variable(&download->fd);
}

static int send_piece(struct request *request, struct error *err)
{
    struct download *download = request->state;
    if (download->outcome < 0) {
        *err = download->error;
        return -1;
    }
    text_append_bytes(&request->chunk, text_string(&download->piece), download->piece.length);
    return download->left ? request_defer(request, read_piece, send_piece) : 0;
}

void reply_as_attachment(struct request *request, const char *file)
{
    AUTO_FREE char *name = xstrdup(file);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(".-+", *at))
            *at = '_';
    AUTO_FREE char *disposition = xformat("attachment; filename=\"%s\"", name);
    reply_header(request, "Content-Disposition", disposition);
}

static int send_headers(struct request *request, struct error *err)
{
    struct download *download = request->state;
    if (download->outcome < 0) {
        *err = download->error;
        return -1;
    }
    reply_stream(request, "application/octet-stream", download->left, send_piece);
    reply_as_attachment(request, path_basename(download->path));
    return 0;
}

int reply_download(struct request *request, const char *path)
{
    struct arena *arena = &request->arena;
    struct download *download = request->state = arena_new(arena, struct download);
    *download = (struct download){arena_text(arena, request->campaign.directory),
                                  arena_text(arena, path), .fd = -1};
    request->free_state = download_free;
    return request_defer(request, open_file, send_headers);
}
