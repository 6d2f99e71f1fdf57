#include "campaign/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void strings_add_owned(struct strings *list, char *string)
{
    if (list->count + 2 > list->capacity) {
        list->capacity = list->capacity * 2 + 8;
        list->items = xrealloc(list->items, list->capacity, sizeof *list->items);
    }
    list->items[list->count++] = string;
    list->items[list->count] = NULL;
}

void strings_add(struct strings *list, const char *string)
{
    strings_add_owned(list, xstrdup(string));
}

void strings_add_all(struct strings *list, char *const *items)
{
    for (; items && *items; items++)
        strings_add(list, *items);
}

bool strings_contain(const struct strings *list, const char *string)
{
    return string_index(string, (const char *const *)list->items, list->count) >= 0;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(struct strings *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

char *strings_join(const struct strings *list, const char *separator)
{
    struct text joined = {0};
    for (size_t i = 0; i < list->count; i++) {
        text_append(&joined, i ? separator : "");
        text_append(&joined, list->items[i]);
    }
    return text_take(&joined);
}

void strings_free(struct strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strings){0};
}

static bool assigns(const char *entry, const char *name)
{
    return string_starts(entry, name) && entry[strlen(name)] == '=';
}

const char *environment_get(char *const *environment, const char *name)
{
    for (; environment && *environment; environment++)
        if (assigns(*environment, name))
            return *environment + strlen(name) + 1;
    return NULL;
}

void environment_set(struct strings *environment, const char *name, const char *value)
{
    char *entry = xformat("%s=%s", name, value);
    for (size_t i = 0; i < environment->count; i++) {
        if (assigns(environment->items[i], name)) {
            free(environment->items[i]);
            environment->items[i] = entry;
            return;
        }
    }
    strings_add_owned(environment, entry);
}

bool string_equals(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

int line_number(const char *text, const char *at)
{
    int line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

char *string_next_line(const char **rest)
{
    if (!**rest)
        return NULL;
    size_t length = strcspn(*rest, "\n");
    char *line = xstrndup(*rest, length);
    *rest += length + ((*rest)[length] == '\n');
    return line;
}

bool string_starts(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_is_listed(const char *word, size_t length, const char *list)
{
    for (size_t own; *list; list += own + (list[own] == ' ')) {
        own = (size_t)(strchrnul(list, ' ') - list);
        if (own && own == length && strncmp(list, word, length) == 0)
            return true;
    }
    return false;
}

int string_index(const char *string, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (string_equals(string, names[i]))
            return (int)i;
    return -1;
}

enum { LONGEST_WORD = 63 };

/* Edits from one word to the other, where a swap of neighbours is one and case is none. */
static int edit_distance(const char *a, const char *b)
{
    int rows = (int)strnlen(a, LONGEST_WORD);
    int columns = (int)strnlen(b, LONGEST_WORD);
    int cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + (strncasecmp(a + i - 1, b + j - 1, 1) != 0));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *strings_nearest(const struct strings *list, const char *word)
{
    const char *nearest = NULL;
    size_t length = strnlen(word, LONGEST_WORD);
    int tolerated = 1 + (int)length / 4;
    int best = tolerated + 1;
    for (size_t i = 0; i < list->count; i++) {
        int distance = edit_distance(word, list->items[i]);
        if (length >= 3 && string_starts(list->items[i], word))
            distance = MIN(distance, tolerated);
        if (distance < best) {
            best = distance;
            nearest = list->items[i];
        }
    }
    return nearest;
}
