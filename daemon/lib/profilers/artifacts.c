#include "profilers/artifacts.h"

#include "campaign/files.h"
#include "profilers/tool.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char *artifacts_place(int configuration, int repetition, int attempt)
{
    return xformat("profiles/c%d-%d.%d", configuration, repetition, attempt);
}

static int compare_entries(const FTSENT **first, const FTSENT **second)
{
    return strverscmp((*first)->fts_name, (*second)->fts_name);
}

struct artifact_list artifacts_list(struct arena *arena, const char *directory)
{
    struct artifact_list files = {0};
    AUTO_FREE char *root = xstrdup(directory);
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, compare_entries);
    if (!walk)
        return files;
    for (FTSENT *entry = NULL; files.count <= MOST_ARTIFACTS && (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F)
            *APPEND(arena, &files) = (struct artifact){
                arena_text(arena, entry->fts_path + strlen(directory) + (entry->fts_level > 0)),
                .size = entry->fts_statp->st_size};
    fts_close(walk);
    return files;
}

bool artifacts_limit(const char *directory, int64_t bytes)
{
    AUTO_STRINGS struct strings entries = {0};
    paths_matching(directory, "*", &entries);
    paths_matching(directory, ".[!.]*", &entries);
    size_t room = MOST_ARTIFACTS;
    bool dropped = false;
    for (size_t i = 0; i < entries.count; i++) {
        AUTO_ARENA struct arena arena = {0};
        struct artifact_list files = artifacts_list(&arena, entries.items[i]);
        int64_t size = 0;
        FOR_EACH (file, files)
            size += file->size;
        if (size <= bytes && files.count <= room) {
            bytes -= size;
            room -= files.count;
        } else {
            struct error ignored;
            directory_remove(entries.items[i], &ignored);
            dropped = true;
        }
    }
    return dropped;
}

struct artifact_list artifacts_at(struct arena *arena, const char *root, const char *place)
{
    AUTO_FREE char *start = realpath(root, NULL);
    AUTO_FREE char *directory = start ? path_join(start, place) : NULL;
    AUTO_FREE char *real = start ? realpath(directory, NULL) : NULL;
    return real && string_equals(real, directory) ? artifacts_list(arena, directory)
                                                  : (struct artifact_list){0};
}
