#include "unit.h"

#include "agent/shells/watch.h"
#include "campaign/process.h"

#include <string.h>

#define REPORT "report() { echo \"$2=$1\" >&3; }; exec 3>&2 2>/dev/null; "

static struct process_result run_bash(const char *script)
{
    AUTO_FREE char *whole = xformat(REPORT "%s", script);
    struct process_request request = {.argv = (char *[]){"/bin/bash", "-c", whole, NULL},
                                      .deadline = 60};
    struct process_result result = {0};
    struct error err;
    assert_int_equal(process_run(&request, &result, &err), 0);
    return result;
}

static void a_guarded_script_does_the_same_and_reports_its_failures(void **state)
{
    (void)state;
    static const struct {
        const char *script, *reported;
    } cases[] = {
        {"false | cat", "false=1\n"},
        {"echo a | false; echo $?", ""},
        {"false | false || echo no", "false=1\n"},
        {"! false | cat; echo $?", "false=1\n"},
        {"time -p false |& cat # a | b", "false=1\n"},
        {"set -eu; echo a | grep -c b | cat; echo a | false; echo on", ""},
        {"set -o pipefail; yes | head -1", ""},
        {"grep a /no/such/file | cat", "grep=2\n"},
        {"ls /no/such/file | wc -l", ""},
        {"echo \"$(false | cat)\" '$(a | b)' \\| $((1 | 2))", "false=1\n"},
        {"echo $( (echo a | cat) | cat)$(false|cat)", "false=1\n"},
        {"cat <<E | cat\na | b\nE\nfalse |\n cat", "false=1\n"},
        {"cat <<-'A' <<B |\n)\n\tA\nit's\nB\ncat", ""},
        {"case a in a|b) false | cat;; (c) ;; *) echo | cat\nesac | cat", "false=1\n"},
        {"[[ a =~ ^(a|b)$ || a < b ]] && ((1 | 0)) && false | cat", "false=1\n"},
        {"f() { false | cat; }; function g { f; }; g", "false=1\n"},
        {"a=(1 2); for ((i = 0; i < 2; i++)) do false | cat; done", "false=1\nfalse=1\n"},
        {"set a; for x do false | cat; done; for y in do; do :; done", "false=1\n"},
        {"while read -r x; do echo $x; done < <(false | cat)", "false=1\n"},
        {"until false | cat; do :; done; if false | false; then :; elif :; then echo; fi", ""},
        {"if sh -c 'kill -9 $$' | cat; then :; fi", "sh=137\n"},
        {"{ (false) | (cat) }", "a command=1\n"},
        {"f() { echo a | cat; }; export -f f; bash -c f", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *guarded = pipes_guard_script(cases[i].script, "report");
        assert_string_not_equal(guarded ? guarded : cases[i].script, cases[i].script);
        AUTO_RESULT struct process_result before = run_bash(cases[i].script);
        AUTO_RESULT struct process_result after = run_bash(guarded);
        assert_string_equal(text_string(&after.output), text_string(&before.output));
        assert_int_equal(after.status, before.status);
        assert_string_equal(text_string(&after.errors), cases[i].reported);
    }
}

static void other_scripts_are_left_alone(void **state)
{
    (void)state;
    static const char *const scripts[] = {
        "a || b",       "echo 'a | b'",
        "a | b &",      "a | b; exit ${PIPESTATUS[0]}",
        "a | ",         "| a",
        "if a | b",     "a | b)",
        "ls @(a|b)",    "a | b <<E\nopen",
        "coproc a | b", "echo $'\\' | cat'",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        AUTO_FREE char *guarded = pipes_guard_script(scripts[i], "report");
        assert_string_equal(guarded ? guarded : scripts[i], scripts[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_guarded_script_does_the_same_and_reports_its_failures),
        cmocka_unit_test(other_scripts_are_left_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
