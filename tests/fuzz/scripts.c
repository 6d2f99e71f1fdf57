/* scripts.c - the readers of bash text: its pipelines, and the files that it names.
 * Links: identity */
#include "fuzz.h"

#include "core/definition/placeholder.h"
#include "core/syntax/outline.h"
#include "identity/dependencies.h"

/* As the text of a build, for which no interpreter or loader is asked anything. */
static void find_files(const char *text)
{
    AUTO_FREE char *literal = placeholder_escape(text);
    struct spec spec = {.base = "/nonexistent", .build = {.text = literal}};
    struct file_table files = {0};
    struct finder finder = {.files = &files};
    AUTO_DEPENDENCIES struct dependencies found = {0};
    dependencies_of_build(&finder, &spec, (char *[]){"PATH=/nonexistent", NULL}, &found);
    FOR_EACH_KEY (path, found.files)
        REQUIRE(*path == '/');
    finder_forget(&finder);
    file_table_clear(&files);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    AUTO_ARENA struct arena arena = {0};
    outline_read(&arena, text);
    find_files(text);
    return 0;
}
