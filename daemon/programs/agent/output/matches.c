#include "agent/output/matches.h"

#include "campaign/files.h"
#include "campaign/table.h"
#include "core/syntax/wildcard.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>

struct descent {
    match_visitor *visit;
    void *context;
    struct text path;  /* so far */
    size_t name_start; /* within it */
};

static bool descend(struct descent *descent, const char *wildcard);

/* `rest` is the wildcard's after the next slash, or NULL. */
static bool enter(struct descent *descent, const char *part, const char *rest)
{
    struct text *path = &descent->path;
    size_t length = path->length;
    text_append(path, part);
    text_append(path, rest ? "/" : "");
    bool goes_on =
        rest ? descend(descent, rest)
             : descent->visit(descent->context, path->data + descent->name_start, path->data);
    text_truncate(path, length);
    return goes_on;
}

static bool descend(struct descent *descent, const char *wildcard)
{
    size_t length = 0;
    while (wildcard[length] && wildcard[length] != '/' && !string_starts(wildcard + length, "\\/"))
        length += wildcard[length] == '\\' && wildcard[length + 1] ? 2 : 1;
    const char *rest = wildcard[length] ? strchr(wildcard + length, '/') + 1 : NULL;
    AUTO_FREE char *part = xstrndup(wildcard, length);
    AUTO_FREE char *plain = wildcard_path(part);
    if (plain)
        return enter(descent, plain, rest);
    DIR *entries = opendir(text_string(&descent->path));
    bool goes_on = true;
    for (const struct dirent *entry; entries && goes_on && (entry = readdir(entries));)
        if (!(rest && entry->d_type == DT_REG) && fnmatch(part, entry->d_name, FNM_PERIOD) == 0 &&
            !(*entry->d_name == '.' && path_is_named(entry->d_name, ". ..")))
            goes_on = enter(descent, entry->d_name, rest);
    if (entries)
        closedir(entries);
    return goes_on;
}

bool matches_visit(const char *directory, const char *wildcard, match_visitor *visit, void *context)
{
    struct descent descent = {visit, .context = context};
    if (*wildcard != '/' && !string_starts(wildcard, "\\/"))
        text_printf(&descent.path, "%s/", directory);
    descent.name_start = descent.path.length;
    bool is_whole = descend(&descent, wildcard);
    text_free(&descent.path);
    return is_whole;
}

static uint64_t hash_name(const char *name)
{
    return hash_bytes(name, strlen(name));
}

static int by_hash(const void *a, const void *b)
{
    uint64_t first = ((const struct listed_file *)a)->name_hash;
    uint64_t second = ((const struct listed_file *)b)->name_hash;
    return (first > second) - (first < second);
}

void listing_add(struct listing *listing, const char *name, int64_t size, int64_t modified,
                 struct arena *arena)
{
    *APPEND(arena, listing) = (struct listed_file){hash_name(name), size, modified};
}

void listing_sort(struct listing *listing)
{
    if (listing->count)
        qsort(listing->items, listing->count, sizeof *listing->items, by_hash);
}

const struct listed_file *listing_find(const struct listing *listing, const char *name)
{
    struct listed_file key = {.name_hash = hash_name(name)};
    return listing->count ? bsearch(&key, listing->items, listing->count, sizeof key, by_hash)
                          : NULL;
}
