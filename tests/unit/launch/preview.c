#include "unit.h"

#include "campaign/files.h"
#include "launch/preview.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct fixture {
    char base[32];
    struct strings environment;
    struct preview *preview;
    struct arena arena;
};

static void add_file(const struct fixture *fixture, const char *name, mode_t mode)
{
    /* Whatever executes one of these leaves a trace. */
    AUTO_FREE char *script = xformat("#!/bin/sh\n: > %s/executed\n", fixture->base);
    AUTO_FREE char *path = path_join(fixture->base, name);
    struct error err;
    assert_int_equal(file_replace(path, script, strlen(script), mode, &err), 0);
}

static int set_up(void **state)
{
    struct fixture *fixture = *state = xcalloc(1, sizeof *fixture);
    *fixture = (struct fixture){.base = "/tmp/campaign-XXXXXX"};
    assert_non_null(mkdtemp(fixture->base));
    AUTO_FREE char *bin = path_join(fixture->base, "bin");
    struct error err;
    assert_int_equal(directory_create(bin, &err), 0);
    static const char *const programs[] = {"app", "bin/tool", "bin/mpirun", "bin/impi_info"};
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        add_file(fixture, programs[i], 0700);
    add_file(fixture, "input", 0600);
    environment_set(&fixture->environment, "PATH", bin);
    fixture->preview = preview_create(true, fixture->environment.items);
    return 0;
}

static int tear_down(void **state)
{
    AUTO_FREE struct fixture *fixture = *state;
    AUTO_FREE char *trace = path_join(fixture->base, "executed");
    bool executed = access(trace, F_OK) == 0;
    preview_destroy(fixture->preview);
    strings_free(&fixture->environment);
    arena_free(&fixture->arena);
    struct error err;
    return directory_remove(fixture->base, &err) < 0 || executed ? -1 : 0;
}

/* `fields` is JSON with ' for ". */
static const struct spec *spec_with(struct fixture *fixture, const char *fields)
{
    AUTO_FREE char *text =
        xformat("{'base': '%s', 'ranks': 2, 'ranks_per_node': 2, "
                "'nodes': 1, 'threads': 1, 'primary': 'time', 'launcher': {'kind': 'none'}, "
                "'values': {'v': 'a b', 'build_dir': '/no/builds/1'}, %s}",
                fixture->base, fields);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    struct error err;
    struct spec *spec = arena_new(&fixture->arena, struct spec);
    assert_int_equal(record_parse(spec, spec, text, &fixture->arena, &err), 0);
    return spec;
}

static void faults_name_their_key_and_remedy(void **state)
{
    struct fixture *fixture = *state;
    static const struct {
        const char *fields, *key, *words;
    } cases[] = {
        {"'command': 'nothing'", "command", "not found on PATH"},
        {"'command': 'app'", "command", "write ./app"},
        {"'command': './input'", "command", "chmod +x"},
        {"'command': './gone > log'", "command", "does not exist"},
        {"'command': ' '", "command", "empty"},
        {"'command': 'tool', 'directory': 'gone'", "directory", "does not exist"},
        {"'command': 'tool', 'directory': 'input'", "directory", "not a directory"},
        {"'command': 'tool', 'hostfile': 'gone'", "hostfile", "cannot read"},
        {"'command': 'tool', 'launcher': {'kind': 'srun'}", "launcher", "srun was not found"},
        {"'command': 'tool', 'stage': {'link': ['gone']}, 'before_each': 'x'", "stage", "gone"},
        {"'command': 'tool', 'stage': {'link': ['app'], 'copy': ['./app/']}", "stage", "both"},
        {"'command': 'mpirun -np 2 ./app', 'launcher': {'kind': 'mpirun'}", "command",
         "launcher: none"},
        {"'command': 'cd x && A=1 /bin/srun ./app', 'launcher': {'kind': 'mpirun'}", "command",
         "starts srun itself"},
        {"'command': 'tool', 'wrapper': 'gone $A'", "wrapper", "the wrapper gone was not found"},
        {"'command': 'tool', 'wrapper': ['mpirun'], 'launcher': {'kind': 'mpirun'}", "wrapper",
         "once per rank"},
        {"'command': 'tool', 'launcher': {'kind': 'none', 'prefix': './gone -x'}", "launcher",
         "the prefix"},
        {"'command': 'tool', 'stage': {'template': {'a/../../b': ''}}", "stage", "outside"},
        {"'command': 'tool', 'stage': {'template': {'.': ''}}", "stage", "names no file"},
        {"'command': 'tool', 'stage': {'template': {'in': '{{w}}'}}", "stage",
         "template for in: unknown"},
        {"'command': 'tool', 'stage': {'link': ['bin'], 'template': {'bin/in': ''}}", "stage",
         "through a link"},
        {"'command': 'tool', 'stage': {'keep': ['/etc/*']}", "stage", "outside"},
        {"'command': 'tool', 'stage': {'start': '..'}", "stage", "outside"},
        {"'command': 'tool', 'stage': {'copy': ['bin'], 'start': 'bin/gone'}", "stage", "`start`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct spec *spec = spec_with(fixture, cases[i].fields);
        struct warning_list warnings = {0};
        const char *key = NULL;
        struct error err;
        assert_int_equal(
            preview_check(fixture->preview, spec, &fixture->arena, &warnings, &key, &err), -1);
        assert_string_equal(key, cases[i].key);
        assert_int_equal(err.kind, ERROR_INVALID);
        assert_non_null(strstr(err.message, cases[i].words));
    }
}

static void what_may_still_appear_warns_once(void **state)
{
    struct fixture *fixture = *state;
    static const struct {
        const char *fields;
        size_t warnings;
    } cases[] = {
        {"'command': 'later', 'setup': 'x'", 1},
        {"'command': 'later', 'setup': 'y'", 0},
        {"'command': './made', 'before_each': 'x'", 1},
        {"'command': '/inside', 'launcher': {'kind': 'text', 'text': 'tool exec'}", 1},
        {"'command': './tool', 'stage': {'copy': ['bin/tool']}", 0},
        {"'command': '{{run_dir}}/app', 'directory': '{{run_dir}}'", 0},
        {"'command': 'mpirun -np 2 ./app'", 0},
        {"'command': '{{build_dir}}/app', 'directory': '{{build_dir}}/x', 'build': {'id': 1, "
         "'text': 'x'}",
         0},
        {"'command': './lib', 'stage': {'link': ['{{build_dir}}/lib']}, 'build': {'id': 1, 'text': "
         "'x'}",
         0},
        {"'command': '{{build_dir}}0/app', 'build': {'id': 1, 'text': 'x'}", 1},
        {"'command': 'contained', 'wrapper': 'tool exec'", 1},
        {"'command': 'loaded', 'launcher': {'kind': 'srun'}, 'in_script': true", 2},
        {"'command': './go', 'stage': {'template': {'go': '#!/bin/sh'}}", 0},
        {"'command': 'cd x; tool srun # && srun', 'launcher': {'kind': 'mpirun'}", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct spec *spec = spec_with(fixture, cases[i].fields);
        struct warning_list warnings = {0};
        const char *key = NULL;
        struct error err;
        assert_int_equal(
            preview_check(fixture->preview, spec, &fixture->arena, &warnings, &key, &err), 0);
        assert_int_equal(warnings.count, cases[i].warnings);
    }
}

static struct launch_preview describe(struct fixture *fixture, const char *fields)
{
    const struct spec *spec = spec_with(fixture, fields);
    struct launch_preview entry;
    struct error err;
    assert_int_equal(preview_describe(fixture->preview, spec, &fixture->arena, &entry, &err), 0);
    return entry;
}

static void a_dry_run_shows_the_line(void **state)
{
    struct fixture *fixture = *state;
    static const struct {
        const char *fields, *line;
    } cases[] = {
        {"'command': ['tool', '{{v}}', '$A']", "tool 'a b' '$A'"},
        {"'command': 'tool {{v}} > log'", "tool 'a b' > log"},
        {"'command': './app', 'launcher': {'kind': 'mpirun', 'args': ['-l']}",
         "mpirun -np 2 -ppn 2 -genv I_MPI_PIN_DOMAIN 1 -l ./app"},
        {"'command': 'tool | tool', 'launcher': {'kind': 'text', 'text': 'tool $N {{v}}'}",
         "tool $N 'a b' /bin/bash -c 'tool | tool'"},
        {"'command': './app', 'stage': {'link': ['app']}", "./app"},
        {"'command': './tool', 'stage': {'copy': ['bin'], 'start': 'bin'}", "./tool"},
        {"'command': './app', 'stage': {'template': {'app': ''}}", "./app"},
        {"'command': 'tool > log', 'wrapper': ['tool', '{{v}}']",
         "tool 'a b' /bin/bash -c 'tool > log'"},
        {"'command': 'tool', 'wrapper': 'tool $R', 'launcher': {'kind': 'text', 'text': 'tool -n', "
         "'prefix': 'A=1 tool'}",
         "A=1 tool tool -n /bin/bash -c 'tool $R \"$@\"' prefix tool"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct launch_preview entry = describe(fixture, cases[i].fields);
        assert_string_equal(entry.command, cases[i].line);
    }
}

static void a_dry_run_shows_where_and_with_what(void **state)
{
    struct fixture *fixture = *state;
    struct launch_preview entry = describe(
        fixture, "'command': './app', 'stage': {}, 'setup': 'x', 'environment': {'A': '{{v}}'}");
    AUTO_FREE char *program = path_join(fixture->base, "app");
    assert_string_equal(entry.command, program);
    assert_string_equal(entry.directory, "{{run_dir}}");
    assert_int_equal(entry.environment.count, 1);
    assert_string_equal(text_named(entry.environment, "A"), "a b");
    assert_true(entry.provisional);
}

static void a_dry_run_shows_the_build_and_the_templates(void **state)
{
    struct launch_preview entry = describe(
        *state, "'command': 'tool', 'build': {'id': 1, 'text': 'make {{v}} -C {{build_dir}}'}, "
                "'stage': {'template': {'./in': '{{v}} {{repetition}}'}}");
    assert_string_equal(entry.build, "make 'a b' -C /no/builds/1");
    assert_int_equal(entry.templates.count, 1);
    assert_string_equal(text_named(entry.templates, "in"), "a b 1");
    assert_true(entry.provisional);
}

static void the_program_is_found_behind_a_wrapper(void **state)
{
    struct fixture *fixture = *state;
    const struct spec *spec = spec_with(fixture, "'command': './app > log', 'wrapper': 'tool'");
    AUTO_FREE char *expected = path_join(fixture->base, "app");
    const char *program = preview_launch(fixture->preview, spec)->command.program;
    assert_string_equal(program, expected);
}

static void a_search_is_remembered_only_for_its_own_path_and_directory(void **state)
{
    struct fixture *fixture = *state;
    static const struct {
        const char *fields;
        bool found;
    } cases[] = {
        {"'command': 'tool'", true},
        {"'command': 'tool', 'environment': {'PATH': '/nowhere'}", false},
        {"'command': './app'", true},
        {"'command': './app', 'directory': 'bin'", false},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const struct spec *spec = spec_with(fixture, cases[i % COUNT_OF(cases)].fields);
        const char *program = preview_launch(fixture->preview, spec)->command.program;
        assert_int_equal(program != NULL, cases[i % COUNT_OF(cases)].found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(faults_name_their_key_and_remedy, set_up, tear_down),
        cmocka_unit_test_setup_teardown(what_may_still_appear_warns_once, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_dry_run_shows_the_line, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_dry_run_shows_where_and_with_what, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_dry_run_shows_the_build_and_the_templates, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_program_is_found_behind_a_wrapper, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_search_is_remembered_only_for_its_own_path_and_directory,
                                        set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
