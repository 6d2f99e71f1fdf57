/* Ranges of a parameter's values. */
#include "planning.h"

static void show_value(struct text *text, const struct plan *plan,
                       const struct configuration *configuration)
{
    (void)plan;
    const char *own = text_named(configuration->spec.values, "n");
    text_append(text, own ? own : text_named(configuration->spec.values, "ranks"));
}

#define N "command: a {{n}}\nparameters:\n  n: "
#define RANKS "command: a\nparameters:\n  ranks: "

static void ranges_are_exact(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {RANKS "{from: 1, to: 64, times: 2}", .expected = "1 2 4 8 16 32 64"},
        {RANKS "{from: 1, to: 48, times: 4}", .expected = "1 4 16"},
        {N "{from: 10, to: 50, step: 10}", .expected = "10 20 30 40 50"},
        {N "{from: 0, to: 0.7, step: 0.1}", .expected = "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7"},
        {N "{from: 0.5, to: -0.5, step: 0.25}", .expected = "0.5 0.25 0 -0.25 -0.5"},
        {N "{from: 3, to: 1, step: -1}", .expected = "3 2 1"},
        {N "{from: 5, to: 5}", .expected = "5"},
        {N "{from: 1e-3, to: 1e2, times: 10}", .expected = "0.001 0.01 0.1 1 10 100"},
        {N "{from: 1e-20, to: 1, times: 1e20}", .expected = "0.00000000000000000001 1"},
        {N "{from: 1, to: 3, times: 1.5}", .expected = "1 1.5 2.25"},
        {N "{from: 27, to: 1, times: 3}", .expected = "27 9 3 1"},
        {N "{from: 10, to: 4, times: 3}", .expected = "10"},
        {N "{from: 2, to: 0.5, times: 0.5}", .expected = "2 1 0.5"},
        {N "[a, {from: 1, to: 2}, b]", .expected = "a 1 2 b"},
        {N "08..10", .expected = "08 09 10"},
    };
    check(examples, COUNT_OF(examples), show_value);
}

static void short_spellings(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {RANKS "1..3", .expected = "1 2 3"},
        {RANKS "'1-3'", .expected = "1 2 3"},
        {RANKS "1,2 4..16x2 , 20-40:10", .expected = "1 2 4 8 16 20 30 40"},
        {RANKS "[1, 2..8*2, 16 .. 48 + 16]", .expected = "1 2 4 8 16 32 48"},
        {RANKS "1..5..2", .expected = "1 3 5"},
        {N "1, 2, 4", .expected = "1 2 4"},
        {N "[1..4]", .expected = "1 2 3 4"},
        {N "[1, 4..8x2, a]", .expected = "1 4 8 a"},
        {N "\n  - 1..2\n  - 8", .expected = "1 2 8"},
        {N "1,5..7", .expected = "1 5 6 7"},
        {N "-0.1..0.1+0.1", .expected = "-0.1 0 0.1"},
        {N "0", "1 2 4", "n=1..4x2"},
        {N "0", "1 3", "n={from: 1, to: 3, step: 2}"},
        {"command: a {{n}}\nvariants:\n- {name: x, parameters: {n: 1..2}}", .expected = "1 2"},
        {N "10..30+10\n  ranks: 1..4x2\nzip: [n, ranks]", .expected = "10 20 30"},
    };
    check(examples, COUNT_OF(examples), show_value);
}

static void text_stays_text(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {N "'1..4'", .expected = "1..4"},
        {N "\"1, 2\"", .expected = "1, 2"},
        {N "['1..4', \"1K..4K\"]", .expected = "1..4 1K..4K"},
        {N "[../a, main..next, 0-7]", .expected = "../a main..next 0-7"},
        {N "1K..4K", .expected = "1K..4K !one-value"},
        {N "1k..8kx2", .expected = "1k..8kx2 !one-value"},
        {N "[1, 1K..4K]", .expected = "1 1K..4K !one-value"},
        {N "[1, 2...4]", .expected = "1 2...4 !one-value"},
        {N "a..d", .expected = "a..d !one-value"},
        {N "0", "10..50 10 !one-value", "n=10..50 10"},
        {N "\n  - 2,2,2", .expected = "2,2,2"},
        {N "../1..4", .expected = "../1..4"},
        {N "-Wl,-z now", .expected = "-Wl,-z now"},
        {N "2026-01-02", .expected = "2026-01-02"},
        {N "2,2,2", .expected = "2,2,2 !one-value"},
        {N "0-7", .expected = "0-7 !one-value"},
        {N "1 2 4", .expected = "1 2 4 !one-value"},
        {N "gcc, icx", .expected = "gcc, icx !one-value"},
        {N "1...4", .expected = "1...4 !one-value"},
        {N "0", "1,2 !one-value", "n=1,2"},
    };
    check(examples, COUNT_OF(examples), show_value);
}

static void wrong_ranges_are_refused(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {N "{from: 1}", "needs a to"},
        {N "{from: 1, to: 2, by: 1}", "unknown key 'parameters.n.by'"},
        {N "{from: a, to: 2}", "`from` cannot be 'a'"},
        {N "{from: 1, to: 1e99}", "`to` cannot be"},
        {N "{from: 1, to: 9, step: 1, times: 2}", "remove one"},
        {N "{from: 1, to: 9, step: 0}", "does not lead from 1 to 9"},
        {N "{from: 1, to: 9, step: -1}", "does not lead"},
        {N "{from: 1, to: 9, times: 1}", "does not lead"},
        {N "{from: 1, to: 9, times: 0.5}", "does not lead"},
        {N "{from: 0, to: 9, times: 2}", "above 0"},
        {N "{from: 100, to: 1, times: 3}", "after 100 cannot be written exactly"},
        {N "0.1..0.5", "needs its step"},
        {N "1..1e15", "limit of 100000 values"},
        {RANKS "0..2", "'0' will not do"},
        {RANKS "1..4y2", "'1..4y2' will not do"},
        {RANKS "1,,2", "as in 1,2,4"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        check_fault(faults[i][0], "f:3: ", faults[i][1]);
    check_fault(N "1..1e5\n  b: 1..1e5\n  c: 1..1e5", "f:5: ", "limit of 240000 values");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_are_exact),
        cmocka_unit_test(short_spellings),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(wrong_ranges_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
