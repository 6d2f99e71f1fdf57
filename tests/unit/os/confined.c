#include "unit.h"

#include "campaign/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void only_plain_files_below_the_root_open(void **state)
{
    (void)state;
    static const struct {
        const char *path;
        int refusal; /* or -1 */
    } cases[] = {
        {"job/log", -1},
        {"root/job/log", -1},
        {"./job//log", -1},
        {"../outside", ERROR_INVALID},
        {"job/../job/log", ERROR_INVALID},
        {"root/../outside", ERROR_INVALID},
        {"/job/log", ERROR_INVALID},
        {"", ERROR_INVALID},
        {"job", ERROR_CONFLICT},
        {"link", ERROR_CONFLICT},
        {"up/outside", ERROR_CONFLICT},
        {"twin", ERROR_CONFLICT},
        {"job/none", ERROR_NOT_FOUND},
    };
    char home[] = "/tmp/campaign-confined-XXXXXX";
    struct error err;
    assert_true(mkdtemp(home) && chdir(home) == 0);
    assert_false(
        directory_create("root/job", &err) || file_replace("root/job/log", "in", 2, 0600, &err) ||
        file_replace("outside", "out", 3, 0600, &err) || symlink("../outside", "root/link") ||
        symlink("..", "root/up") || link("outside", "root/twin"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_CLOSE int fd = confined_open("root", cases[i].path, &err);
        assert_int_equal(fd < 0 ? (int)err.kind : -1, cases[i].refusal);
        AUTO_TEXT struct text contents = {0};
        if (fd >= 0 && read_all(fd, 10, &contents) == 0)
            assert_string_equal(contents.data, "in");
    }
    assert_int_equal(directory_remove(home, &err), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_plain_files_below_the_root_open)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
