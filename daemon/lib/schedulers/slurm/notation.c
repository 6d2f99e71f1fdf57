#include "schedulers/slurm/notation.h"

#include "campaign/text.h"
#include "campaign/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* ---- Lists of hosts ---- */

enum { MOST_NAMES = 256 * 1024, LONGEST_NAME = 255, MOST_DIGITS = 9 };

struct host_expansion {
    struct text_set *set;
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

static bool expand_name(struct host_expansion *expansion, const char *at, const char *end);

/* `at` is just within a bracket, and `rest` just after it. */
static bool expand_ranges(struct host_expansion *expansion, const char *at, const char *rest,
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

static bool expand_name(struct host_expansion *expansion, const char *at, const char *end)
{
    while (at < end && *at != '[' && *at != ']')
        text_append_char(&expansion->name, *at++);
    if (expansion->name.length > LONGEST_NAME)
        return false;
    if (at == end) {
        set_add(expansion->set, text_string(&expansion->name));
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

bool hostlist_expand(const char *list, struct text_set *names)
{
    struct host_expansion expansion = {.set = names};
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

/* ---- Constraints ---- */

enum { DEEPEST_NESTING = 8 };

struct constraint_reader {
    const char *at;
    const char *features;
    bool lost;
};

bool comma_list_has(const char *list, const char *item)
{
    size_t length = strlen(item);
    for (const char *at = list; at && *at; at += *at == ',') {
        size_t span = strcspn(at, ",");
        if (span == length && strncmp(at, item, length) == 0)
            return true;
        at += span;
    }
    return false;
}

static bool read_expression(struct constraint_reader *reader, int depth);

static bool read_term(struct constraint_reader *reader, int depth)
{
    if ((*reader->at == '(' || *reader->at == '[') && depth < DEEPEST_NESTING) {
        char closer = *reader->at++ == '(' ? ')' : ']';
        bool value = read_expression(reader, depth + 1);
        if (*reader->at == closer)
            reader->at++;
        else
            reader->lost = true;
        return value;
    }
    size_t length = strcspn(reader->at, "&,|()[]*! ");
    AUTO_FREE char *feature = xstrndup(reader->at, length);
    reader->at += length;
    reader->lost |= length == 0;
    return comma_list_has(reader->features, feature);
}

/* From left to right: in Slurm, & binds no tighter than |. */
static bool read_expression(struct constraint_reader *reader, int depth)
{
    bool value = read_term(reader, depth);
    while (*reader->at && strchr("&,|", *reader->at)) {
        bool either = *reader->at++ == '|';
        bool next = read_term(reader, depth);
        value = either ? value || next : value && next;
    }
    return value;
}

bool constraint_admits(const char *constraint, const char *features)
{
    if (!constraint)
        return true;
    struct constraint_reader reader = {.at = constraint, .features = features};
    bool value = read_expression(&reader, 0);
    return value || reader.lost || *reader.at;
}

/* ---- Generic resources ---- */

enum { MOST_GPUS = 1024 };

/* Leaves out what is in parentheses, which may itself hold commas. */
static void split_items(const char *gres, struct strings *items)
{
    AUTO_TEXT struct text item = {0};
    bool within = false;
    for (const char *at = gres; at && *at; at++) {
        if (!within && *at == ',')
            strings_add_owned(items, text_take(&item));
        else if (!within && *at != '(')
            text_append_char(&item, *at);
        within = *at == '(' || (within && *at != ')');
    }
    if (item.length)
        strings_add_owned(items, text_take(&item));
}

/* Cuts the count off "gpu[:TYPE][:COUNT]" and returns it; -1 for any other resource. */
static int take_count(char *item)
{
    if (!string_equals(item, "gpu") && !string_starts(item, "gpu:"))
        return -1;
    char *colon = strrchr(item, ':');
    int64_t count = 0;
    if (!colon || !parse_integer(colon + 1, &count) || count < 0)
        return 1;
    *colon = '\0';
    return count < MOST_GPUS ? (int)count : MOST_GPUS;
}

int gres_count_gpus(const char *gres)
{
    AUTO_STRINGS struct strings items = {0};
    split_items(gres, &items);
    int total = 0;
    for (size_t i = 0; i < items.count && total < MOST_GPUS; i++) {
        int count = take_count(items.items[i]);
        total += count > 0 ? count : 0;
    }
    return total;
}

char *gres_with_gpus(const char *gres, int count)
{
    AUTO_STRINGS struct strings items = {0};
    split_items(gres, &items);
    struct text list = {0};
    const char *kind = "gpu";
    for (size_t i = 0; i < items.count; i++) {
        if (take_count(items.items[i]) < 0)
            text_printf(&list, "%s,", items.items[i]);
        else if (string_equals(kind, "gpu"))
            kind = items.items[i];
    }
    text_printf(&list, "%s:%d", kind, count);
    return text_take(&list);
}
