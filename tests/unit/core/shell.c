/* Quoting is checked against bash itself. */
#include "unit.h"

#include "core/definition/placeholder.h"
#include "core/syntax/shell.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const values[] = {
    "plain",     "a b",        "it's",  "say \"hi\"", "2,2,2",  "$(echo no)",
    "`echo no`", "two\nlines", "",      "*",          "a\\b",   "; echo no",
    "~",         "$HOME",      "{{v}}", "#hash",      "ends\\", "é",
};

static char *expand(const char *text, const char *value)
{
    struct named_text_list map = {&(struct named_text){"v", value}, .count = 1};
    struct error err;
    return placeholder_expand(text, TEXT_SHELL, &(struct placeholders){.values = map}, &err);
}

static char *bash_prints(const char *script)
{
    setenv("SCRIPT", script, 1);
    FILE *bash = popen("bash -c \"$SCRIPT\"", "r");
    struct text output = {0};
    for (int byte = 0; (byte = fgetc(bash)) != EOF;)
        text_append_char(&output, (char)byte);
    assert_int_equal(pclose(bash), 0);
    return text_take(&output);
}

static void values_survive_every_context(void **state)
{
    (void)state;
    static const char *const scripts[] = {
        "printf '<%s>' {{v}}",
        "printf '<%s>' '{{v}}'",
        "printf '<%s>' \"{{v}}\"",
        "printf '<%s>' $'{{v}}'",
        "printf %s \"$(printf '<%s>' {{v}})\"",
        "printf %s \"$(printf '<%s>' \"{{v}}\")\"",
        "x=`printf '<%s>' {{v}}`; printf %s \"$x\"",
        "x=; printf '<%s>' \"$x{{v}}\"",
        "x=; printf '<%s>' $x{{v}}",
        "# it's {{v}}\nprintf '<%s>' {{v}}",
        ": $((1 << 2)) \\' \"'\"; printf '<%s>' {{v}}",
        "head -c -1 <<END\n<{{v}}>\nEND",
        "head -c -1 <<'END'\n<{{v}}>\nEND",
        ": <<END\nit's\nEND\nprintf '<%s>' {{v}}",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        for (size_t j = 0; j < COUNT_OF(values); j++) {
            AUTO_FREE char *script = expand(scripts[i], values[j]);
            AUTO_FREE char *printed = bash_prints(script);
            AUTO_FREE char *expected = xformat("<%s>", values[j]);
            assert_string_equal(printed, expected);
        }
    }
}

static void values_survive_without_a_shell(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        AUTO_FREE char *line = expand("app {{v}} '{{v}}' \"{{v}}\"", values[i]);
        AUTO_STRINGS struct strings words = {0};
        assert_true(shell_split(line, &words));
        assert_int_equal(words.count, 4);
        for (size_t j = 1; j < 4; j++)
            assert_string_equal(words.items[j], values[i]);
    }
}

static void only_plain_lines_are_split(void **state)
{
    (void)state;
    static const struct {
        const char *line;
        bool plain;
        const char *words;
    } cases[] = {
        {"lmp -in in.lj\n", true, "lmp|-in|in.lj"},
        {"a --x=1 \\\n  'b c' d\\ e", true, "a|--x=1|b c|d e"},
        {"a > out", false, "a"},
        {"a; b", false, "a"},
        {"a\nb", false, "a"},
        {"a $HOME", false, "a"},
        {"a \"$HOME\"", false, "a"},
        {"a *.dat", false, "a"},
        {"a # note", false, "a"},
        {"a 'open", false, "a"},
        {"X=1 a", false, ""},
        {"exit 3", false, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_STRINGS struct strings words = {0};
        assert_int_equal(shell_split(cases[i].line, &words), cases[i].plain);
        AUTO_FREE char *joined = strings_join(&words, "|");
        assert_string_equal(joined, cases[i].words);
    }
}

static void only_names_in_braces_are_placeholders(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a {{v:raw}}", "a -x -y"},
        {"a {{ v }}", "a '-x -y'"},
        {"a {{.Id}} {{}} {v}", "a {{.Id}} {{}} {v}"},
        {"a {{w}}", NULL},
        {"a {{v:upper}}", NULL},
        {"a {{repetition}}", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *line = expand(cases[i][0], "-x -y");
        assert_true(string_equals(line, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_survive_every_context),
        cmocka_unit_test(values_survive_without_a_shell),
        cmocka_unit_test(only_plain_lines_are_split),
        cmocka_unit_test(only_names_in_braces_are_placeholders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
