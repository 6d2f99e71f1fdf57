#include "unit.h"

#include "campaign/text.h"
#include "core/syntax/groups.h"
#include "core/syntax/pattern.h"
#include "core/syntax/unit.h"

#include <math.h>

/* clang-format off */
static const char *const used[] = {
    "t (\\S+)", "t (\\S+) (s|ms)", "t ([0-9.]+)\\s*([mun\u00b5]?s)\\b", "(\\S+) ([kMG]?B/s)", "(\\d+)([kMG]?)",
    "(\\d+)m([0-9.]+)s", "(?:(\\d+)h )?(\\d+)m ?(\\S+)s", "(\\d+):(\\d+):(\\d+)", "(\\d+)\\.(\\d+)",
    "(\\d+)-(\\d+):(\\d+)", "(\\d+) minutes, (\\d+) seconds", "(\\d+(\\.\\d+)?)", "([0-9.]+)([eE][-+]\\d+)?",
    "a (\\S+)|b (\\S+)", "(?:a (\\S+)|b (\\S+)) (s|ms)", "(?|a (\\S+)|b (\\S+))", "(?i)t \\((\\S+)\\)",
    "[(](\\d+)[])]", "\\Q(a)\\E (\\d+)", "(\\d+) (\\w+) \\2", "(['\"])(?<value>\\S+)\\1",
    "(?x) t \\s (\\S+) # (in seconds)", "(?#a)(\\d+)(?=a)(?<!b)", "(?n)(a|b) (?<t>\\d+)",
    "\\((?<unit>\\w+)\\): (\\S+)", "(?<name>\\w+) (?<value>\\S+) (?<unit>\\w+)", "(?P<a>\\S+) (?'b'\\S+)",
};

static const struct { const char *pattern, *group; } unused[] = {
    {"(real|user) (\\S+)", "(\\S+)"},
    {"(\\S+) s (\\S+) MB", "(\\S+)"},
    {"(\\d+) s (\\d+) min", "(\\d+)"},
    {"(\\S+) (\\w+)", "(\\w+)"},
    {"(\\S+) (s|steps|ok)", "(s|steps|ok)"},
    {"(\\S+) of (s|ms)", "(s|ms)"},
    {"(\\d+)-(\\d+)", "(\\d+)"},
    {"(a|b) (?<value>\\S+)", "(a|b)"},
    {"(?:a (\\d+))?b (\\S+)", "(\\S+)"},
    {"(?<name>\\w+) (\\d+) (?<value>\\S+)", "(\\d+)"},
};
/* clang-format on */

static void groups_of_one_quantity_are_used(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(used); i++) {
        struct error err;
        AUTO_FREE char *wider = groups_widened(used[i]);
        struct pattern *own = pattern_compile(used[i], &err);
        struct pattern *widened = pattern_compile(wider ? wider : used[i], &err);
        if (!own || !widened || groups_check(used[i], &err) < 0)
            fail_msg("%s: %s", used[i], err.message);
        assert_int_equal(pattern_groups(widened), pattern_groups(own));
        pattern_destroy(own);
        pattern_destroy(widened);
    }
}

static void any_other_is_named(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(unused); i++) {
        struct error err = {0};
        if (groups_check(unused[i].pattern, &err) == 0 || !strstr(err.message, unused[i].group) ||
            !strstr(err.message, "(?:...)"))
            fail_msg("%s: %s", unused[i].pattern, err.message);
    }
    assert_int_equal(groups_check("t \\S+ (?<unit>s)", IGNORED), -1);
}

static void a_lapse_is_seen_wherever_it_stands(void **state)
{
    (void)state;
    static const char *const lapses[] = {"**", "NaN", "inf", "Infinity", "-3", "-.5"};
    for (int place = 0; place < 40; place++) {
        for (size_t i = 0; i < COUNT_OF(lapses); i++) {
            AUTO_FREE char *text = xformat("%*s%s%*s", place, "", lapses[i], place % 3 * 9, "");
            assert_true(groups_need_widening(text, strlen(text)));
        }
        AUTO_FREE char *plain = xformat("%*sinfo: 2 * 1.5e-3 nanoseconds", place, "");
        assert_false(groups_need_widening(plain, strlen(plain)));
    }
}

static void rates_are_known_by_their_units(void **state)
{
    (void)state;
    static const char *const units[] = {
        [RATE_NONE] =
            "s,ms,s/step,us/op,hours/ns,s/day,B/op,J,W,%,cells,GFLOP,ops,MB,steps,groups,tips",
        [RATE_OF_WORK] = ("GFLOP/s,GFLOPS,MB/s,ops/sec,Mop/s,MLUPS,Gbps,cells per second,"
                          "MFlups,mlups,MLUP/s,MFLUP/s,GUPS,Gups,GUP/s,IOPS,kIops,TEPS,GTeps,"
                          "qps,QPS,GFlops,MFLOP/sec,Mpps,pps,MIPS,GCUPS"),
        [RATE_OF_PROGRESS] = "ns/day,steps/s,it/s,fps,timesteps/s,years/day",
        [RATE_OF_A_PART] = "MB/s/rank,GFLOPS/W",
        [RATE_UNKNOWN] = "Hz,1/s,per second,widgets/h"};
    for (size_t kind = 0; kind < COUNT_OF(units); kind++)
        FOR_EACH_PART (unit, units[kind], ",")
            if (unit_rate(unit) != kind)
                fail_msg("%s is of kind %d", unit, unit_rate(unit));
}

static void a_pattern_may_spell_the_unit(void **state)
{
    (void)state;
    static const char *const patterns[][2] = {{"copy (\\S+) GB/s", "GB/s"},
                                              {"(\\S+)\\s+seconds", "s"},
                                              {"(?<name>\\w+) (?<value>\\S+) MFlups", "MFlups"},
                                              {"(?<a>\\S+) ms (?<b>\\S+) MB"},
                                              {"time (\\S+) GFLOPS"},
                                              {"size (\\d+) MB/s: "},
                                              {"avg (\\S+) min"},
                                              {"(\\S+) m?s"},
                                              {"(\\S+) on"},
                                              {"(\\S+)k"}};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        AUTO_FREE char *unit = groups_unit(patterns[i][0]);
        if (!string_equals(unit, patterns[i][1]))
            fail_msg("%s spells %s", patterns[i][0], unit ? unit : "none");
    }
}

static void only_units_of_one_kind_have_a_factor(void **state)
{
    (void)state;
    assert_true(unit_factor("s", "ms") == 1000);
    assert_true(unit_factor("GiB/s", "MiB/s") == 1024);
    assert_true(unit_factor("Mcells", "cells") == 1e6);
    assert_true(isnan(unit_factor("s", "s/step")));
    assert_true(isnan(unit_factor("s/step", "s/atom")));
    assert_true(isnan(unit_factor("cells/s", "steps/s")));
    assert_true(isnan(unit_factor("s", NULL)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_of_one_quantity_are_used),
        cmocka_unit_test(any_other_is_named),
        cmocka_unit_test(a_lapse_is_seen_wherever_it_stands),
        cmocka_unit_test(a_pattern_may_spell_the_unit),
        cmocka_unit_test(rates_are_known_by_their_units),
        cmocka_unit_test(only_units_of_one_kind_have_a_factor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
