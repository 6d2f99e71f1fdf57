#include "planner/files.h"

#include "campaign/files.h"
#include "core/definition/document.h"

#include <string.h>

enum { LARGEST_TEXT_MIB = 1, LARGEST_TEXT = LARGEST_TEXT_MIB << 20 };

static char *read_text(const char *path, struct error *err)
{
    AUTO_TEXT struct text bytes = {0};
    AUTO_TEXT struct text clean = {0};
    if (file_read(path, 0, LARGEST_TEXT + 1, &bytes, err) < 0)
        return NULL;
    const char *at = text_string(&bytes);
    if (bytes.length > LARGEST_TEXT) {
        error_set(err, ERROR_INVALID, "%s is larger than %d MiB; generate it in before_each", path,
                  LARGEST_TEXT_MIB);
        return NULL;
    }
    if (strlen(at) < bytes.length) {
        error_set(err, ERROR_INVALID, "%s is binary or UTF-16; save it as UTF-8", path);
        return NULL;
    }
    for (at += string_starts(at, "\xef\xbb\xbf") ? 3 : 0; *at; at++)
        if (!string_starts(at, "\r\n"))
            text_append_char(&clean, *at);
    AUTO_TEXT struct text valid = {0};
    text_append_utf8(&valid, text_string(&clean), clean.length);
    size_t same = 0;
    while (same < clean.length && clean.data[same] == valid.data[same])
        same++;
    if (same == clean.length)
        return xstrdup(text_string(&clean));
    error_set(err, ERROR_INVALID, "%s:%d is not UTF-8; save it as that", path,
              line_number(clean.data, clean.data + same));
    return NULL;
}

const char *stored_files_read(struct stored_files *files, const char *path, struct error *err)
{
    if (TABLE_GET(files->places, path))
        return files->used.items[*TABLE_GET(files->places, path)].value;
    AUTO_FREE char *whole = path_join(files->base, path);
    const char *text = text_named(files->recalled, path);
    if (!text && !(text = arena_keep(files->arena, read_text(whole, err)))) {
        err->kind = ERROR_INVALID;
        return NULL;
    }
    *TABLE_PUT(&files->places, path) = (long long)files->used.count;
    *APPEND(files->arena, &files->used) = (struct named_text){arena_text(files->arena, path), text};
    return text;
}
