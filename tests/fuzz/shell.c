/* shell.c - splitting and quoting, placeholders, and path maps. */
#include "fuzz.h"

#include "core/definition/placeholder.h"
#include "core/syntax/shell.h"
#include "formats/import.h"

#include <string.h>

static void check_quoting(const char *text)
{
    AUTO_STRINGS struct strings words = {0};
    strings_add(&words, "app");
    shell_split(text, &words);
    strings_add(&words, text);
    AUTO_FREE char *line = shell_join(words.items);
    AUTO_STRINGS struct strings again = {0};
    REQUIRE(shell_split(line, &again) && again.count == words.count);
    for (size_t i = 0; i < words.count; i++)
        REQUIRE(string_equals(again.items[i], words.items[i]));
}

static void check_placeholders(const char *text, const char *value)
{
    struct named_text_list values = {&(struct named_text){"x", value}, .count = 1};
    struct placeholders bindings = {values, "1", "/run dir"};
    struct error err;
    free(placeholder_expand(text, TEXT_SHELL, &bindings, &err));
    free(placeholder_expand(text, TEXT_PATTERN, &bindings, &err));
    AUTO_FREE char *escaped = placeholder_escape(text);
    AUTO_FREE char *restored = placeholder_expand(escaped, TEXT_PLAIN, &bindings, &err);
    REQUIRE(string_equals(restored, text));
}

/* The first line is a placeholder's value, and a path map. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    AUTO_FREE char *first = xstrndup(text, strcspn(text, "\n") % 64);
    check_quoting(text);
    check_placeholders(text, first);
    free(import_map_paths(&(struct import){.path_maps = {&first, 1, 0}}, text, true));
    return 0;
}
