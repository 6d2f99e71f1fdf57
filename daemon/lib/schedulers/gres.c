#include "schedulers/gres.h"

#include "campaign/text.h"
#include "campaign/units.h"

#include <string.h>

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
