#include "unit.h"

#include "formats/import.h"

static void prefixes_change_at_path_boundaries_only(void **state)
{
    (void)state;
    char *maps[] = {"/home/a=/new", "/home/a/deep/=/other/", "/new=/never", "/top=/",
                    "C:\\My Work=/work"};
    const struct import import = {.path_maps = {maps, COUNT_OF(maps), 0}};
    static const char *const cases[][2] = {
        {"", ""},
        {"/home/a", "/new"},
        {"/home/a/", "/new/"},
        {"/home/ab /mnt/home/a ./home/a /home/a.old", "/home/ab /mnt/home/a ./home/a /home/a.old"},
        {"${ROOT}/home/a {{run_dir}}/home/a", "${ROOT}/home/a {{run_dir}}/home/a"},
        {"/home/a/deep/x /home/a/deeper", "/other/x /new/deeper"},
        {"app --in=/home/a/x '/home/a' </home/a/y", "app --in=/new/x '/new' </new/y"},
        {"/home/a/lib:/home/a/lib64 -L/home/a/lib", "/new/lib:/new/lib64 -L/new/lib"},
        {"/top /top/x", "/ /x"},
        {"C:\\My Work\\bin\\app.exe a\\b", "/work/bin/app.exe a\\b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *mapped = import_map_paths(&import, cases[i][0], false);
        assert_string_equal(mapped, cases[i][1]);
    }
}

static void the_root_is_a_prefix_of_every_absolute_path(void **state)
{
    (void)state;
    const struct import import = {.path_maps = {(char *[]){"/=/mnt"}, 1, 0}};
    AUTO_FREE char *mapped = import_map_paths(&import, "/bin/app a/b", false);
    assert_string_equal(mapped, "/mnt/bin/app a/b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prefixes_change_at_path_boundaries_only),
        cmocka_unit_test(the_root_is_a_prefix_of_every_absolute_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
