#include "importing.h"

#include "formats/yaml.h"

static void formats_are_told_by_content(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"setup: |\n  <bag>\n  VERBOSE 1\n  VERBOSE 2\ncommand: a\n", {"command: a\nsetup: |\n"}},
        {" \n", {"refused: f:1:", "the file is empty"}},
        {"name: a\ncommand:\xc2\xa0./a\n", {"refused: f:2: a no-break space"}},
        {"Function,CPU Time:Spin,Name:x\nf,1,2\n", {"refused: f:1:", "a report of VTune"}},
        {"{\"x\": 1, \"command\": \"a\"}", {"unknown key 'x'"}},
        {"#!/bin/bash\n#SBATCH -N 2\nsrun a\n", {"refused: f:1:", "slurm: {script: f}"}},
        {"command: a\nvariants:\n  gcc: {setup: b}\n", {"refused: f:3:", "- name: gcc"}},
        {"comand: a\n", {"did you mean 'command'"}},
        {"{\"command\": \"a", {"refused: f:1:", "close the quote"}},
        {"\n\na,b\n1,2\n", {"refused: f:3:", "no known format", "VTune"}},
        {"services: v1\nspec: {}\n", {"no known format"}},
    };
    check(examples, COUNT_OF(examples));
}

static void encodings_give_the_text_or_a_message(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"\xef\xbb\xbf# x\rcommand: \xc3\xa9\r\n", {"command: \xc3\xa9\n", "!warning"}},
        {"\ncommand: \xe9\n", {"command: \xc3\xa9\n", "f:2: the file is not UTF-8"}},
        {"\ncommand: \xe9\x80\n", {"refused: f:2:", "save it as UTF-8"}},
        {"\n\ncommand: \1\n", {"refused: f:3:", "control character"}},
        {"# \xc3\xa9\ncommand: \xe9\n", {"refused: f:2:", "save it as UTF-8"}},
    };
    check(examples, COUNT_OF(examples));

    static const char little[] = "\xff\xfen\0a\0m\0e\0:\0 \0\xe9\0";
    static const char big[] = "\xfe\xff\0n\0a\0m\0e\0:\0 \0\xe9";
    AUTO_FREE char *marked = outcome_of(little, sizeof little - 1);
    AUTO_FREE char *swapped = outcome_of(big, sizeof big - 1);
    AUTO_FREE char *unmarked = outcome_of(big + 2, sizeof big - 3);
    AUTO_FREE char *cut = outcome_of(little, sizeof little - 2);
    AUTO_FREE char *binary = outcome_of("\177ELF\0\1", 6);
    assert_string_equal(marked, "name: \xc3\xa9\n");
    assert_string_equal(swapped, marked);
    assert_non_null(strstr(unmarked, "save it as UTF-8"));
    assert_non_null(strstr(cut, "UTF-16 is cut short"));
    assert_non_null(strstr(binary, "no known format"));
}

static void the_end_of_a_long_file_tells_its_encoding(void **state)
{
    (void)state;
    AUTO_FREE char *utf8 = xformat("#%0200000d\ncommand: \xc3\xa9\n", 0);
    AUTO_FREE char *latin1 = xformat("#%0200000d\ncommand: \xe9\n", 0);
    const struct example examples[] = {
        {utf8, {"command: \xc3\xa9\n", "!warning"}},
        {latin1, {"command: \xc3\xa9\n", "f:2: the file is not UTF-8"}},
    };
    check(examples, COUNT_OF(examples));
}

static void definitions_are_written_short_and_in_order(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"scaling: {kind: weak}\nlauncher: {kind: srun}\nparameters: {ranks: [2], n: ['010', "
         "'no']}\n"
         "metrics: {t: {pattern: 'T (\\S+)'}}\nexpect: {output: [END]}\nsetup: \"a\\nb\\n\"\n"
         "variants: [{name: x}, {name: y, delay: 1s}]\ncommand: [a]\n",
         {"command: [a]\nparameters: {ranks: 2, n: [010, no]}\nvariants:\n- x\n- {name: y, delay: "
          "1s}\nlauncher: srun\nsetup: |\n  a\n  b\nmetrics: {t: T (\\S+)}\nexpect: END\nscaling: "
          "weak\n"}},
        {"launcher: {kind: '{{l}}'}\nzip: [[a], [b]]\nparameters: {grid: ['1,2']}",
         {"{kind: '{{l}}'}", "[[a], [b]]", "['1,2']"}},
    };
    check(examples, COUNT_OF(examples));
}

static void every_text_reads_back_exactly(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "",      " a",        "a ",       "a: b",         "a #b",         "- a",
        "*a",    "!a",        "'\"",      "\n",           " a\n b",       "a\n\n",
        "a \nb", "a\tb\n",    "a\r\nb",   "\x1b[2J",      "---",          "null",
        "{{a}}", "\xc2\x85.", "\xc2\x9b", "\xe2\x80\xa8", "\xef\xbb\xbf", "\xf0\x9f\x98\x80",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct error err;
        AUTO_JSON json_object *definition = json_object_new_object();
        list_add(put(definition, "command", json_object_new_array()),
                 json_object_new_string(texts[i]));
        put_text(definition, "setup", texts[i]);
        AUTO_FREE char *yaml = yaml_write_definition(definition, &err);
        assert_null(strpbrk(yaml, "\x1b\r\x9b"));
        AUTO_JSON json_object *again = yaml_read_settings(yaml, strlen(yaml), "f", &err);
        assert_true(json_object_equal(definition, again));
    }
}

static void text_that_is_not_utf8_is_refused(void **state)
{
    (void)state;
    struct error err;
    AUTO_JSON json_object *definition = json_object_new_object();
    put_text(definition, "setup", "\xff");
    assert_null(yaml_write_definition(definition, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_are_told_by_content),
        cmocka_unit_test(encodings_give_the_text_or_a_message),
        cmocka_unit_test(the_end_of_a_long_file_tells_its_encoding),
        cmocka_unit_test(definitions_are_written_short_and_in_order),
        cmocka_unit_test(every_text_reads_back_exactly),
        cmocka_unit_test(text_that_is_not_utf8_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
