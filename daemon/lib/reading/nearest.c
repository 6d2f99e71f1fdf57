#include "reading/nearest.h"

#include "reading/document.h"
#include "reading/resemblance.h"

#include <ctype.h>

/* A longer line counts as several, so that the part that matters can be quoted. */
enum { LONGEST_LINE = 200, BUFFER_BYTES = 16 * 1024 };
enum { MOST_FILES_TRIED = 32 };

struct line {
    char text[LONGEST_LINE], folded[LONGEST_LINE];
    size_t length, folded_length;
    int score;
    bool has_number;
};

struct shortlist {
    const struct wordings *wordings;
    struct line best[NEAREST_LINES];
    size_t count;
};

/* Returns their number. */
static size_t ends_of(struct excerpt text, struct excerpt ends[2])
{
    ends[0] = text;
    if (text.length <= 2 * (int64_t)NEAREST_END_BYTES)
        return text.fd >= 0;
    ends[0].length = NEAREST_END_BYTES;
    ends[1] = ends[0];
    ends[1].offset += text.length - NEAREST_END_BYTES;
    return 2;
}

/* Of equals the later wins, since programs print their results last. */
static bool outranks(const struct line *later, const struct line *earlier)
{
    if (later->score != earlier->score)
        return later->score > earlier->score;
    if (later->has_number != earlier->has_number)
        return later->has_number;
    return !later->score || later->folded_length <= earlier->folded_length;
}

static bool read_alike(const struct line *a, const struct line *b)
{
    return a->folded_length == b->folded_length &&
           memcmp(a->folded, b->folded, a->folded_length) == 0;
}

static void consider(struct shortlist *list, struct line *line)
{
    while (line->length && isspace((unsigned char)line->text[line->length - 1]))
        line->length--;
    if (!line->length)
        return;
    line->folded_length = resemblance_fold(line->text, line->length, line->folded);
    line->score = resemblance(list->wordings, line->folded, line->folded_length);
    /* It takes the place of one that differs only in its numbers, or else of the last. */
    size_t place = 0;
    while (place < list->count && !read_alike(line, &list->best[place]))
        place++;
    if (place == NEAREST_LINES)
        place--;
    if (place == list->count)
        list->count++;
    else if (!outranks(line, &list->best[place]))
        return;
    for (; place && outranks(line, &list->best[place - 1]); place--)
        list->best[place] = list->best[place - 1];
    list->best[place] = *line;
}

static void consider_all(struct shortlist *list, struct excerpt part)
{
    struct plain_text text = {.excerpt = part};
    struct line line = {0};
    char bytes[BUFFER_BYTES];
    for (ssize_t count = 0; (count = plain_text_read(&text, bytes, sizeof bytes, IGNORED)) > 0;) {
        for (const char *at = bytes; at < bytes + count; at++) {
            bool ends = *at == '\n' || *at == '\r';
            if (ends || line.length == LONGEST_LINE) {
                consider(list, &line);
                line.length = 0;
                line.has_number = false;
            }
            if (!ends)
                line.text[line.length++] = *at;
            line.has_number |= *at >= '0' && *at <= '9';
        }
    }
    consider(list, &line);
}

static struct shortlist shortlist_of(const struct wordings *wordings, struct excerpt text)
{
    struct shortlist list = {.wordings = wordings};
    struct excerpt ends[2];
    for (size_t i = 0, count = ends_of(text, ends); i < count; i++)
        consider_all(&list, ends[i]);
    return list;
}

/* Those far behind the best would only distract from it. */
static struct texts quote(const struct shortlist *list, struct arena *arena)
{
    struct texts lines = {0};
    for (size_t i = 0; i < list->count && 2 * list->best[i].score >= list->best[0].score; i++) {
        struct text line = {0};
        text_append_utf8(&line, list->best[i].text, list->best[i].length);
        *APPEND(arena, &lines) = arena_keep(arena, text_take(&line));
    }
    return lines;
}

/* The line of the first match, or NULL. The caller frees it. */
static char *find_match(const char *source, struct excerpt text)
{
    struct pattern *pattern = pattern_compile(source, IGNORED);
    struct excerpt ends[2];
    char *line = NULL;
    int found = 0;
    for (size_t i = 0, count = ends_of(text, ends); pattern && i < count; i++) {
        AUTO_SCAN struct scan scan = {.text = {ends[i]}};
        struct search search = {.pattern = pattern};
        struct pattern_match match;
        while (!found && scan_advance(&scan, IGNORED) > 0)
            if ((found = scan_match(&scan, &search, &match, IGNORED)) > 0)
                line = scan_quote(&scan, match.text);
    }
    pattern_destroy(pattern);
    return line;
}

static void take_first(void *context, const char *member, char *scalar, size_t length)
{
    (void)member;
    struct text *first = context;
    if (!first->length)
        text_append_utf8(first, scalar, length < LONGEST_LINE ? length : LONGEST_LINE);
}

/* What the metric finds in another text than its own, as a line, or NULL. The caller frees it. */
static char *find_elsewhere(const struct misreading *misreading, struct excerpt text)
{
    if (misreading->metric->pattern)
        return find_match(misreading->source, text);
    AUTO_TEXT struct text value = {0};
    if (text.fd < 0 || text.length > NEAREST_END_BYTES ||
        document_select(text, misreading->source, take_first, &value, IGNORED) < 0)
        return NULL;
    return xformat("%.*s: %s", LONGEST_LINE, misreading->source, text_string(&value));
}

bool misreading_lacks_in_stream(const struct misreading *misreading)
{
    /* Ordinary output is often no valid YAML. */
    return misreading->metric &&
           (misreading->cause == ERROR_NOT_FOUND || misreading->metric->path) &&
           (string_equals(misreading->from, "stdout") || string_equals(misreading->from, "stderr"));
}

static bool is_same(struct excerpt a, struct excerpt b)
{
    return a.fd == b.fd && a.offset == b.offset && a.length == b.length;
}

struct source {
    const char *name;
    struct excerpt text;
    bool must_match; /* or it is no clue */
};
LIST_OF(sources, struct source);

/* Its own comes first. If its file is missing, those that the run did write follow, led by the one
 * with the nearest name. If it is a stream, they come last, as `from` may have been forgotten. */
static struct sources sources_for(const struct misreading *misreading,
                                  const struct run_evidence *evidence, struct arena *arena)
{
    struct sources sources = {0};
    *APPEND(arena, &sources) = (struct source){misreading->from, .text = misreading->text};
    bool is_stream = misreading_lacks_in_stream(misreading);
    if (misreading->cause != ERROR_NOT_FOUND && !is_stream)
        return sources;
    struct strings names = {0};
    FOR_EACH (file, evidence->files)
        if (misreading->from && misreading->text.fd < 0 && file->name && !file->fault &&
            file->part.fd >= 0)
            *APPEND(arena, &names) = (char *)file->name;
    const char *nearest = names.count ? strings_nearest(&names, misreading->from) : NULL;
    FOR_EACH (file, evidence->files)
        if (nearest && file->name == nearest)
            *APPEND(arena, &sources) = (struct source){file->name, .text = file->part};
    FOR_EACH (file, evidence->files)
        if (names.count && file->name && file->name != nearest && !file->fault &&
            sources.count <= MOST_FILES_TRIED)
            *APPEND(arena, &sources) = (struct source){file->name, .text = file->part};
    *APPEND(arena, &sources) = (struct source){"stdout", .text = evidence->output};
    *APPEND(arena, &sources) = (struct source){"stderr", .text = evidence->errors};
    FOR_EACH (file, evidence->files)
        if (is_stream && file->name && !file->fault && sources.count <= MOST_FILES_TRIED)
            *APPEND(arena, &sources) =
                (struct source){file->name, .text = file->part, .must_match = true};
    return sources;
}

struct clues nearest_lines(const struct misreading *misreading, const struct run_evidence *evidence,
                           struct arena *arena)
{
    const struct metric_definition *metric = misreading->metric;
    if (metric ? metric->expression != NULL : misreading->kind != MISREAD_OUTPUT)
        return (struct clues){0};
    AUTO_ARENA struct arena passing = {0};
    struct sources all = sources_for(misreading, evidence, &passing);
    const struct source *sources = all.items;
    AUTO_FREE struct wordings *wordings = xcalloc(1, sizeof *wordings);
    wordings_of_pattern(wordings, misreading->source);
    struct clues clues = {0};
    int best = -1;
    for (size_t i = 0; i < all.count; i++) {
        if (i && is_same(sources[i].text, misreading->text))
            continue;
        char *match = i && metric ? find_elsewhere(misreading, sources[i].text) : NULL;
        if (match) {
            clues = (struct clues){sources[i].name, .matches = true};
            *APPEND(arena, &clues.lines) = arena_keep(arena, match);
            break;
        }
        if (sources[i].must_match)
            continue;
        struct shortlist list = shortlist_of(wordings, sources[i].text);
        /* Texts that are nothing like it say nothing about a missing file. */
        bool is_stray = i && metric && misreading->text.fd < 0 && !list.best[0].score;
        if (list.count && list.best[0].score > best && !is_stray) {
            best = list.best[0].score;
            clues = (struct clues){sources[i].name, .lines = quote(&list, arena)};
        }
    }
    return clues;
}
