#include "unit.h"

#include "profilers/tool.h"

#include <string.h>

struct report_case {
    const char *text, *settings;
    const char *expected; /* as `describe` puts it, or a part of the error */
};

static void append_facts(struct text *text, struct recording facts)
{
    facts.frames = facts.stacks = (struct tally){0};
    AUTO_FREE char *json = record_dump(recording, &facts);
    const char *no_place = "{\"rank\":null,\"host\":null";
    const char *at = json + (string_starts(json, no_place) ? strlen(no_place) : 1);
    text_append_char(text, '{');
    for (at += *at == ','; *at; at++)
        if (!strchr("\"\\", *at))
            text_append_char(text, *at);
}

/* "MODULE/FUNCTION<CALLER=SECONDS ...", then all else of the recording or of each rank. */
static char *describe(const struct tool_report *report)
{
    struct text text = {0};
    FOR_EACH (stack, report->recording->stacks.sums) {
        size_t frames[DEEPEST_STACK];
        size_t depth = stack->value > 0 ? stack_parse(stack->name, SIZE_MAX, NULL, frames) : 0;
        for (size_t j = 0; j < depth; j++) {
            struct code_name code =
                frame_parse(report->arena, report->recording->frames.sums.items[frames[j]].name);
            text_printf(&text, "%s%s%s", j ? "" : code.module, j ? "<" : "/", code.name);
        }
        text_printf(&text, depth ? "=%g " : "", stack->value);
    }
    FOR_EACH (rank, report->ranks)
        append_facts(&text, *rank);
    if (!report->ranks.count)
        append_facts(&text, *report->recording);
    return text_take(&text);
}

static void check(tool_reader read, const struct report_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct error err;
        const char *given = cases[i].settings ? cases[i].settings : "{}";
        AUTO_ARENA struct arena arena = {0};
        struct profile_settings settings;
        assert_int_equal(record_parse(profile_settings, &settings, given, &arena, &err), 0);
        AUTO_RECORDING struct recording recording = BLANK(recording);
        struct tool_report report = {&recording, &settings, .arena = &arena};
        AUTO_FREE char *text = xstrdup(cases[i].text);
        AUTO_FILE FILE *stream = fmemopen(text, strlen(text), "r");
        bool failed = read(stream, &report, &err) < 0;
        AUTO_FREE char *found = failed ? xstrdup(err.message) : describe(&report);
        if (failed ? !strstr(found, cases[i].expected) : !string_equals(found, cases[i].expected))
            fail_msg("case %zu gives: %s", i, found);
    }
}

#define SAMPLE(thread, time, name)                                                                 \
    " 7/" thread " " time ": 1000000000 cpu-clock: \n\t 11c9 " name " (/bin/app)\n\n"
#define TEN_SECONDS                                                                                \
    " 7/7 100.0: PERF_RECORD_COMM exec: app:7/7\n" SAMPLE("7", "101.0", "setup")                   \
        SAMPLE("7", "105.0", "solve") SAMPLE("8", "106.0", "poll")                                 \
            SAMPLE("7", "109.0", "save") " 7/7 110.0: PERF_RECORD_EXIT(7:7):(6:6)\n"

static void perfs_samples(void **state)
{
    (void)state;
    static const struct report_case cases[] = {
        {" 7/7 1.5: 500000000 cpu-clock:u: \n"
         "\t 1f (anonymous namespace)::f<int (*)()> (/a (b)/app (deleted))\n"
         "\t 2e [unknown] (/lib/libmpi.so.40)\n\t 0 [unknown] ([unknown])\n",
         NULL,
         "app/(anonymous namespace)::f<int (*)()><[libmpi.so.40]=0.5 "
         "{elapsed:0,samples:1,lost:0,user_only:true}"},
        {" 7/7 1.5: 500000000 cpu-clock:  ffff8100 clear_page ([kernel.kallsyms])\n"
         " 7/7 2.5: PERF_RECORD_LOST lost 12\n",
         NULL, "[kernel.kallsyms]/clear_page=0.5 {elapsed:1,samples:1,lost:12}"},
        {TEN_SECONDS, NULL,
         "app/setup=1 app/solve=1 app/poll=1 app/save=1 {elapsed:10,samples:4,lost:0}"},
        {TEN_SECONDS, "{\"start\": \"2s\", \"stop\": \"80%\"}",
         "app/solve=1 app/poll=1 {elapsed:6,samples:2,lost:0}"},
        {TEN_SECONDS, "{\"start\": \"1m\"}", "{elapsed:0,samples:0,lost:0}"},
        {TEN_SECONDS, "{\"thread_threshold\": \"20%\"}",
         "app/setup=1 app/solve=1 app/save=1 {elapsed:10,samples:3,lost:0}"},
        {SAMPLE("7", "1.0", "f") "Segmentation fault\n", NULL, "line 4 of `perf script`"},
    };
    check(perf_script_read, cases, COUNT_OF(cases));
}

static void perfs_counts(void **state)
{
    (void)state;
    static const char cycles[] = "{\"events\": [\"cycles\"]}";
    static const char clock[] = "{\"events\": [\"task-clock\"]}";
    static const struct report_case cases[] = {
        {"# started\n\n12;;cycles:u;1;100.00;;\n;;;;;0.5;GHz\n", cycles, "{counters:{cycles:12}}"},
        {"5;;cpu_atom/cycles/u;1;50;;\n7;;cpu_core/cycles/u;1;50;;\n", cycles,
         "{counters:{cycles:12}}"},
        {"<not supported>;;cycles:u;0;100.00;;\n", cycles, "{}"},
        {"1500,00;msec;task-clock:u;1;100,00;;\n", clock, "{counters:{task-clock:1.5}}"},
        {"500.0;;task-clock (msec);1;100.00\n", clock, "{counters:{task-clock:0.5}}"},
        {"\nmany;;cycles\n", cycles, "line 2 is no count"},
    };
    check(perf_stat_read, cases, COUNT_OF(cases));
}

static void tables_of_functions_as_they_are_saved(void **state)
{
    (void)state;
    static const char clean[] = "app/f<a, b>=1.5 libm.so.6/sin=2 {}";
    static const struct report_case cases[] = {
        {"Function,CPU Time,Module\n\"f<a, b>\",1.5,app\nsin,2,libm.so.6\n", NULL, clean},
        {"\xef\xbb\xbf"
         "module\tcpu time\tFUNCTION\r\napp\t1.5\tf<a, b>\r\n\r\nlibm.so.6\t2\tsin",
         NULL, clean},
        {"A title\n;;\nFunction;CPU Time:Spin Time;CPU Time;Module\nf<a, b>;9;1,5;app\n"
         "sin;9;1;/lib/libm.so.6\nsin;9;1;libm.so.6\n",
         NULL, clean},
        {"Function,CPU Time,Module\nf,1.5,app\nsin,2", NULL, "line 3 is damaged"},
        {"Function,CPU Time\nf,-1\n", NULL, "line 2 is damaged"},
        {"Function,CPU Time\nf,nan\n", NULL, "line 2 is damaged"},
        {"Function,Loads\nf,7\n", NULL, "no column of times"},
        {"PID,CPU Time\n7,1\n", NULL, "no column is named Function"},
    };
    check(function_table_read, cases, COUNT_OF(cases));
}

#define SUMMARY "Hierarchy Level\tMetric Name\tMetric Value\n"

static void vtunes_summaries(void **state)
{
    (void)state;
    static const struct report_case cases[] = {
        {SUMMARY "0\tElapsed Time\t2.5\n1\tBound\t5.0% (1 out of 20)\n1\tL2\tN/A\n0\tBound\t7\n",
         NULL, "{elapsed:2.5,summary:{Elapsed Time:2.5,Elapsed Time/Bound:5,Bound:7}}"},
        {SUMMARY "0\tElapsed Time\t2\n0\tTop Hotspots\t\n0\tFunction\tModule\tCPU Time\t%\n"
                 "0\tf\tapp\t1.5\t75\n0\tUse\t9\n",
         NULL, "app/f=1.5 {elapsed:2,summary:{Elapsed Time:2,Use:9}}"},
        {SUMMARY "0\tElapsed Ti", NULL, "no Elapsed Time"},
        {"Function,CPU Time\n", NULL, "no summary"},
    };
    check(vtune_summary_read, cases, COUNT_OF(cases));
}

static void the_trace_collectors_protocols(void **state)
{
    (void)state;
    static const struct report_case cases[] = {
        {"# INFO NUMPROCS 9\ninfo numprocs 2\r\nINFO CLUSTERDEF \"n1\" 1:71 0:70\nINFO BINMODE "
         "\"\"\n"
         "INFO TIMING \"1\":2.5e-01\nMEM-MAXBLOCKS 0\n",
         NULL, "{rank:0,host:n1}{rank:1,host:n1,elapsed:0.25}"},
        {"INFO NUMPROCS 9999999999\nINFO CLUSTERDEF \"n1\" 0:70\n", NULL, "rank 1 of"},
        {"INFO NUMPROCS 1\nINFO TIMING \"0\":\n", NULL, "line 2 is damaged"},
        {"ACTIVITY MPI ON\n", NULL, "no INFO NUMPROCS"},
    };
    check(itc_protocol_read, cases, COUNT_OF(cases));
}

static void fortrans_names(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"__heat_MOD_relax", "heat::relax"},
        {"__heat_MOD_relax._omp_fn.0", "heat::relax._omp_fn.0"},
        {"heat_mp_relax_", "heat::relax"},
        {"_QMheatPrelax", "heat::relax"},
        {"dgemm_", "dgemm"},
        {"MAIN__", "MAIN"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"sin@plt", "sin@plt"},
        {"Grid::size_", "Grid::size_"},
        {"__libc_start_", "__libc_start_"},
        {"_", "_"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *name = symbol_demangle(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(perfs_samples),
        cmocka_unit_test(perfs_counts),
        cmocka_unit_test(tables_of_functions_as_they_are_saved),
        cmocka_unit_test(vtunes_summaries),
        cmocka_unit_test(the_trace_collectors_protocols),
        cmocka_unit_test(fortrans_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
