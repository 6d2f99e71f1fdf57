#include "core/syntax/wildcard.h"

#include "campaign/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/param.h>

bool is_wildcard(const char *text)
{
    return text && strpbrk(text, "*?[");
}

const char *path_without_dot(const char *path)
{
    while (string_starts(path, "./"))
        path += 1 + strspn(path + 1, "/");
    return path;
}

bool wildcard_matches(const char *wildcard, const char *path)
{
    wildcard = path_without_dot(wildcard);
    path = path_without_dot(path);
    if (fnmatch(wildcard, path, FNM_PATHNAME | FNM_PERIOD) == 0)
        return true;
    AUTO_FREE char *plain = strchr(path, '[') ? wildcard_without_classes(wildcard) : NULL;
    return plain && fnmatch(plain, path, FNM_PATHNAME | FNM_PERIOD) == 0;
}

char *wildcard_escape(const char *path)
{
    struct text escaped = {0};
    for (; *path; path++) {
        text_append(&escaped, strchr("*?[\\", *path) ? "\\" : "");
        text_append_char(&escaped, *path);
    }
    return text_take(&escaped);
}

static bool is_escape(const char *at)
{
    return *at == '\\' && at[1];
}

char *wildcard_without_classes(const char *wildcard)
{
    struct text plain = {0};
    for (const char *at = wildcard; *at; at++) {
        if (is_escape(at) || *at == '[')
            text_append_char(&plain, '\\');
        at += is_escape(at);
        text_append_char(&plain, *at);
    }
    return text_take(&plain);
}

char *wildcard_path(const char *wildcard)
{
    AUTO_TEXT struct text path = {0};
    for (const char *at = wildcard; *at; at++) {
        if (strchr("*?[", *at))
            return NULL;
        at += is_escape(at);
        text_append_char(&path, *at);
    }
    return text_take(&path);
}

/* The last bracket within this part of the path, which may be past the class's own. */
static const char *end_of_class(const char *opening)
{
    const char *closing = memrchr(opening, ']', strcspn(opening, "/"));
    return closing ? closing : opening;
}

char *wildcard_outline(const char *wildcard)
{
    struct text outline = {0};
    for (const char *at = wildcard; *at; at++) {
        bool is_plain = !strchr("*?[", *at);
        at = *at == '[' ? end_of_class(at) : at + is_escape(at);
        text_append_bytes(&outline, is_plain ? at : "*", 1);
    }
    return text_take(&outline);
}

/* One part of a path. Without a star, all of it is both its head and its tail. */
struct outline_part {
    const char *start, *end;
    size_t head, tail;
    bool is_plain;
};

static struct outline_part part_at(const char *start)
{
    const char *end = start + strcspn(start, "/");
    const char *star = memrchr(start, '*', (size_t)(end - start));
    return (struct outline_part){start, end, strcspn(start, "*/"),
                                 (size_t)(end - (star ? star + 1 : start)), !star};
}

static bool is_too_short(struct outline_part part, struct outline_part other)
{
    return part.is_plain && part.head < (other.is_plain ? other.head : other.head + other.tail);
}

static bool parts_overlap(struct outline_part first, struct outline_part second)
{
    size_t tail = MIN(first.tail, second.tail);
    return !is_too_short(first, second) && !is_too_short(second, first) &&
           memcmp(first.start, second.start, MIN(first.head, second.head)) == 0 &&
           memcmp(first.end - tail, second.end - tail, tail) == 0;
}

bool outlines_overlap(const char *first, const char *second)
{
    for (;;) {
        struct outline_part one = part_at(first);
        struct outline_part other = part_at(second);
        if (!parts_overlap(one, other))
            return false;
        if (!*one.end || !*other.end)
            return *one.end == *other.end;
        first = one.end + 1;
        second = other.end + 1;
    }
}

static void append_merged(struct text *merged, struct outline_part first,
                          struct outline_part second)
{
    size_t shortest = (size_t)MIN(first.end - first.start, second.end - second.start);
    size_t head = 0;
    size_t tail = 0;
    while (head < MIN(first.head, second.head) && first.start[head] == second.start[head])
        head++;
    while (tail < MIN(first.tail, second.tail) && head + tail < shortest &&
           *(first.end - tail - 1) == *(second.end - tail - 1))
        tail++;
    text_append_bytes(merged, first.start, head);
    if (first.start + head < first.end || second.start + head < second.end)
        text_append_char(merged, '*');
    text_append_bytes(merged, first.end - tail, tail);
}

char *outlines_merge(const char *first, const char *second)
{
    struct text merged = {0};
    for (;;) {
        struct outline_part one = part_at(first);
        struct outline_part other = part_at(second);
        append_merged(&merged, one, other);
        if (!*one.end || !*other.end)
            return text_take(&merged);
        text_append_char(&merged, '/');
        first = one.end + 1;
        second = other.end + 1;
    }
}
