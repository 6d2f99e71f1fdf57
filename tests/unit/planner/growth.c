/* A campaign that takes further values of its parameters. */
#include "planning.h"

#include <stdlib.h>

static void show_place(struct text *text, const struct plan *plan,
                       const struct configuration *configuration)
{
    int reference = configuration->reference;
    text_printf(text, "%s>%s/job%d", configuration->spec.name,
                reference < 0 ? "" : plan->configurations.items[reference].spec.name,
                configuration->group);
    if (configuration->spec.build.id)
        text_printf(text, "%s", text_named(configuration->spec.values, "build_dir"));
}

static void show_key(struct text *text, const struct plan *plan,
                     const struct configuration *configuration)
{
    (void)plan;
    text_append(text, configuration->spec.key);
}

static void show_reference(struct text *text, const struct plan *plan,
                           const struct configuration *configuration)
{
    (void)plan;
    text_printf(text, "%d", configuration->reference);
}

/* `additions` are NAME=VALUE, with spaces between them. */
static void check_growth(const char *source, const char *additions, struct baseline *baseline,
                         const char *expected)
{
    AUTO_ARENA struct arena arena = {0};
    struct planner_question question = BLANK(planner_question);
    question.baseline = baseline;
    char *keys = arena_keep(&arena, answer_to(question, source, show_key));
    char *references = arena_keep(&arena, answer_to(question, source, show_reference));
    while (keys && *keys != '!') {
        *APPEND(&arena, &question.keys) = strsep(&keys, " ");
        *APPEND(&arena, &question.references) = strtol(references, &references, 10);
    }
    set_text(&arena, &question.sizes, "threads", "1");
    for (char *rest = arena_text(&arena, additions); rest;) {
        const char *name = strsep(&rest, "=");
        *APPEND(&arena, &question.additions) = (struct addition){name, strsep(&rest, " ")};
    }
    assert_string_equal(arena_keep(&arena, answer_to(question, source, show_place)), expected);
}

#define RUN "command: a {{n}}\n"

static void new_configurations_follow_the_old(void **state)
{
    (void)state;
    check_growth("command: a\nparameters: {ranks: [1, 2]}", "RANKS=32 ranks=2 ranks=4", NULL,
                 "ranks=1>ranks=1/job0 ranks=2>ranks=1/job0 ranks=32>ranks=1/job1 "
                 "ranks=4>ranks=1/job0");
    check_growth(RUN "parameters: {n: [a, b], nodes: [1]}", "nodes=2", NULL,
                 "n=a,nodes=1>n=a,nodes=1/job0 n=b,nodes=1>n=b,nodes=1/job0 "
                 "n=a,nodes=2>n=a,nodes=1/job1 n=b,nodes=2>n=b,nodes=1/job1");
    check_growth(RUN "parameters: {ranks: [1], n: [a]}\nzip: [ranks, n]", "ranks=2 n=a", NULL,
                 "ranks=1,n=a>ranks=1,n=a/job0 ranks=2,n=a>ranks=1,n=a/job0");
}

static void a_lone_size_has_no_reference_to_keep(void **state)
{
    (void)state;
    check_growth("command: a\nparameters: {ranks: [4]}\nvariants: [x, y]", "ranks=2", NULL,
                 "x,ranks=4>x,ranks=2/job0 y,ranks=4>y,ranks=2/job0 x,ranks=2>x,ranks=2/job0 "
                 "y,ranks=2>y,ranks=2/job0");
}

static void references_stay(void **state)
{
    (void)state;
    check_growth("command: a\nparameters: {ranks: [2, 4]}", "ranks=1", NULL,
                 "ranks=2>ranks=2/job0 ranks=4>ranks=2/job0 ranks=1>ranks=2/job0");
    check_growth("command: a\nvariants: [{name: x, parameters: {ranks: 2 4}}, {name: y, "
                 "parameters: {ranks: 4 8}}]",
                 "ranks=2 ranks=1", NULL,
                 "x,ranks=2>x,ranks=2/job0 x,ranks=4>x,ranks=2/job0 y,ranks=4>y,ranks=4/job0 "
                 "y,ranks=8>y,ranks=4/job0 "
                 "x,ranks=1>x,ranks=2/job0 y,ranks=2>y,ranks=4/job0 y,ranks=1>y,ranks=4/job0");
    check_growth("command: a\nparameters: {ranks: [2]}\nvariants: [x, y]\nscaling: {reference: y}",
                 "ranks=1", NULL,
                 "x,ranks=2>y,ranks=2/job0 y,ranks=2>y,ranks=2/job0 x,ranks=1>y,ranks=2/job0 "
                 "y,ranks=1>y,ranks=2/job0");
    check_growth(RUN "parameters: {ranks: [2], n: [a, b]}\nscaling: {reference: n=b}", "ranks=1",
                 NULL,
                 "ranks=2,n=a>ranks=2,n=b/job0 ranks=2,n=b>ranks=2,n=b/job0 "
                 "ranks=1,n=a>ranks=2,n=b/job0 ranks=1,n=b>ranks=2,n=b/job0");
    check_growth("command: a\nparameters: {ranks: [1, 2]}\nscaling: {reference: highest-threads}",
                 "ranks=4", NULL, "ranks=1>ranks=2/job0 ranks=2>ranks=2/job0 ranks=4>ranks=2/job0");
}

static void what_is_there_is_not_added_again(void **state)
{
    (void)state;
    check_growth("command: a\nparameters: {ranks: [4]}", "ranks=04 ranks=8 ranks=8", NULL,
                 "ranks=4>ranks=4/job0 ranks=8>ranks=4/job0");
    check_growth(RUN "parameters: {ranks: [1], n: [a]}\nzip: [ranks, n]", "ranks=1 ranks=2 n=a n=b",
                 NULL, "ranks=1,n=a>ranks=1,n=a/job0 ranks=2,n=b>ranks=1,n=a/job0");
    check_growth("command: a", "threads=1 threads=2", NULL,
                 "threads=1>threads=1/job0 threads=2>threads=1/job0");
}

static void groups_and_builds_keep_their_numbers(void **state)
{
    (void)state;
    check_growth("command: '{{build_dir}}/a'\nbuild: make {{variant}} {{nodes}}\n"
                 "parameters: {nodes: [1]}\nvariants: [x, {name: y, slurm: {qos: q}}]",
                 "nodes=2", NULL,
                 "x,nodes=1>x,nodes=1/job0/c/builds/1 y,nodes=1>y,nodes=1/job1/c/builds/2 "
                 "x,nodes=2>x,nodes=1/job2/c/builds/3 y,nodes=2>y,nodes=1/job3/c/builds/4");
}

static void a_variant_with_its_own_values_grows_only_if_all_have_theirs(void **state)
{
    (void)state;
    check_growth(RUN "parameters: {n: [1]}\nvariants: [x, {name: y, parameters: {n: 5}}]", "n=2",
                 NULL, "x,n=1>/job0 y>/job0 x,n=2>/job0");
    check_growth(RUN "variants: [{name: x, parameters: {n: 1}}, {name: y, parameters: {n: 5}}]",
                 "n=2", NULL, "x,n=1>/job0 y,n=5>/job0 x,n=2>/job0 y,n=2>/job0");
}

static void comparisons_keep_their_bases(void **state)
{
    (void)state;
    check_growth(RUN "goal: compare\nparameters: {n: [1]}\nvariants: [x, y]", "n=2", NULL,
                 "x,n=1>x,n=1/job0 y,n=1>x,n=1/job0 x,n=2>x,n=2/job0 y,n=2>x,n=2/job0");
    struct keyed_spec old = {"n=1", {.nodes = 1, .ranks = 1, .ranks_per_node = 1, .threads = 1}};
    struct baseline baseline = {7, .specs = {&old, .count = 1}};
    check_growth(RUN "parameters: {n: [1]}", "n=2", &baseline,
                 "n=1>baseline,n=1/job0 baseline,n=1>baseline,n=1/job0 n=2>/job0 !no-baseline");
}

static void what_cannot_grow_is_refused(void **state)
{
    (void)state;
    check_growth("command: a", "mesh=2", NULL,
                 "'mesh' is not under parameters, so the campaign cannot take further values of "
                 "it; submit a new one");
    check_growth(
        RUN "parameters: {ranks: [1], n: [a]}\nzip: [ranks, n]", "ranks=2", NULL,
        "ranks and n are zipped, so they need equally many further values; add --set n=VALUES");
    struct planner_question question = BLANK(planner_question);
    question.keys = (struct texts){(const char *[]){"n=0"}, .count = 1};
    AUTO_FREE char *outcome = answer_to(question, RUN "parameters: {n: [1]}", show_key);
    assert_non_null(strstr(outcome, "would lose its configuration n=0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_configurations_follow_the_old),
        cmocka_unit_test(a_lone_size_has_no_reference_to_keep),
        cmocka_unit_test(references_stay),
        cmocka_unit_test(what_is_there_is_not_added_again),
        cmocka_unit_test(groups_and_builds_keep_their_numbers),
        cmocka_unit_test(a_variant_with_its_own_values_grows_only_if_all_have_theirs),
        cmocka_unit_test(comparisons_keep_their_bases),
        cmocka_unit_test(what_cannot_grow_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
