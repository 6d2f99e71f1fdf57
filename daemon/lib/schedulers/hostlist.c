#include "schedulers/hostlist.h"

#include "campaign/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 256 * 1024, LONGEST_NAME = 255, MOST_DIGITS = 9 };

struct expansion {
    json_object *set;
    struct text name;
    int count;
};

static bool read_number(const char **at, long *number)
{
    size_t digits = strspn(*at, "0123456789");
    *number = strtol(*at, NULL, 10);
    *at += digits;
    return digits > 0 && digits <= MOST_DIGITS;
}

static bool expand_name(struct expansion *expansion, const char *at, const char *end);

/* `at` is just within a bracket, and `rest` just after it. */
static bool expand_ranges(struct expansion *expansion, const char *at, const char *rest,
                          const char *end)
{
    size_t stem = expansion->name.length;
    for (; at < rest; at++) {
        const char *start = at;
        long first = 0;
        if (!read_number(&at, &first))
            return false;
        int width = (int)(at - start);
        long last = first;
        if (*at == '-' && (at++, !read_number(&at, &last)))
            return false;
        if (last < first || last - first >= MOST_NAMES || (*at != ',' && *at != ']'))
            return false;
        for (long number = first; number <= last; number++) {
            text_truncate(&expansion->name, stem);
            text_printf(&expansion->name, "%0*ld", width, number);
            if (!expand_name(expansion, rest, end))
                return false;
        }
    }
    return true;
}

static bool expand_name(struct expansion *expansion, const char *at, const char *end)
{
    while (at < end && *at != '[' && *at != ']')
        text_append_char(&expansion->name, *at++);
    if (expansion->name.length > LONGEST_NAME)
        return false;
    if (at == end) {
        put(expansion->set, text_string(&expansion->name), NULL);
        return ++expansion->count <= MOST_NAMES;
    }
    const char *closer = memchr(at, ']', (size_t)(end - at));
    return *at == '[' && closer && expand_ranges(expansion, at + 1, closer + 1, end);
}

static const char *end_of_name(const char *at)
{
    for (bool within = false; *at && (within || (*at != ',' && !isspace((unsigned char)*at))); at++)
        within = *at == '[' || (within && *at != ']');
    return at;
}

bool hostlist_expand(const char *list, json_object *set)
{
    struct expansion expansion = {.set = set};
    bool valid = true;
    for (const char *at = list; valid && at && *at;) {
        const char *end = end_of_name(at);
        text_truncate(&expansion.name, 0);
        valid = at == end || expand_name(&expansion, at, end);
        at = end + (*end != '\0');
    }
    text_free(&expansion.name);
    return valid;
}

bool hostlist_has(json_object *set, const char *name)
{
    return set && name && json_object_object_get_ex(set, name, NULL);
}
