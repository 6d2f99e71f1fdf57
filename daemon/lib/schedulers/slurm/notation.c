#include "schedulers/slurm/notation.h"

#include "campaign/units.h"

#include <ctype.h>
#include <stdlib.h>

/* ---- Lists of hosts ---- */

enum { MOST_NAMES = 256 * 1024, LONGEST_NAME = 255, MOST_DIGITS = 18 };

static bool read_number(const char **at, long long *number)
{
    size_t digits = strspn(*at, "0123456789");
    *number = strtoll(*at, NULL, 10);
    *at += digits;
    return digits > 0 && digits <= MOST_DIGITS;
}

/* Fills in one bracket, and leaves the others to the next depth. In Slurm's order the last bracket
 * changes fastest, then the first, the second and so on. */
static bool expand_name(const char *name, int depth, struct text_set *names, int *count)
{
    const char *last = strrchr(name, '[');
    if (!last) {
        set_add(names, name);
        return ++*count <= MOST_NAMES && strlen(name) <= LONGEST_NAME && !strchr(name, ']');
    }
    const char *earlier = memrchr(name, '[', (size_t)(last - name));
    const char *opener = earlier ? earlier : last;
    const char *closer = strchr(opener, ']');
    for (const char *at = opener; closer && at < closer;) {
        const char *start = ++at;
        long long from = 0;
        if (depth == LONGEST_NAME || !read_number(&at, &from))
            return false;
        int width = (int)(at - start);
        long long to = from;
        if ((*at == '-' && (at++, !read_number(&at, &to))) || to < from ||
            to - from >= MOST_NAMES || (*at != ',' && *at != ']'))
            return false;
        for (long long number = from; number <= to; number++) {
            AUTO_FREE char *next =
                xformat("%.*s%0*lld%s", (int)(opener - name), name, width, number, closer + 1);
            if (!expand_name(next, depth + 1, names, count))
                return false;
        }
    }
    return closer;
}

static const char *end_of_name(const char *at)
{
    for (bool within = false; *at && (within || (*at != ',' && !isspace((unsigned char)*at))); at++)
        within = *at == '[' || (within && *at != ']');
    return at;
}

bool hostlist_expand(const char *list, struct text_set *names)
{
    int count = 0;
    for (const char *at = list; at && *at; at += *at != '\0') {
        AUTO_FREE char *name = xstrndup(at, (size_t)(end_of_name(at) - at));
        if (*name && !expand_name(name, 0, names, &count))
            return false;
        at += strlen(name);
    }
    return true;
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
