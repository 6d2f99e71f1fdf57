#include "planning.h"

static void sweeps_expand_in_file_order(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"command: a", .expected = "default"},
        {"command: a\nparameters: {ranks: 2}", .expected = "ranks=2"},
        {"Command: a\nPARAMETERS:\n  Ranks: 1, 2\nenvironment:\n", .expected = "ranks=1 ranks=2"},
        {"command: a {{n}}\nparameters: {ranks: [1, 2], threads: 2, n: [x, y]}",
         .expected = "ranks=1,n=x ranks=1,n=y ranks=2,n=x ranks=2,n=y"},
        {"command: a {{g}}\nparameters: {ranks: [1, 8], g: ['1,1', '2,4']}\nzip: [ranks, g]",
         .expected = "ranks=1,g=1,1 ranks=8,g=2,4"},
        {"command: a\nparameters: {nodes: [1, 2], ranks: [1, 2]}\nexclude: ranks < nodes",
         .expected = "nodes=1,ranks=1 nodes=1,ranks=2 nodes=2,ranks=2"},
        {"command: a\nparameters: {ranks: [1, 32, 999]}\nexclude: [nodes > 2]",
         .expected = "ranks=1 ranks=32"},
        {"command: a\nparameters: {ranks: [1, 2]}\nvariants: [gcc, {name: icx, parameters: {ranks: "
         "4}}]",
         .expected = "gcc,ranks=1 gcc,ranks=2 icx"},
        {"command: a\nparameters: {ranks: [1, 2]}", "ranks=4 ranks=8", "ranks=4,8"},
        {"command: a {{n}}\nparameters: {n: [1, 2]}", "n=3,4 !one-value", "n=3,4"},
        {"command: a {{n}}\nparameters: {n: [1, 2]}", "n=3 n=4", "parameters.n=[3, 4]"},
        {"command: a\nvariants: [v1.2]", "v1.2,ranks=1 v1.2,ranks=2", "variants.v1.2.ranks=1,2"},
        {"command: a\nparameters: {rank: [1, 2]}", .expected = "rank=1 rank=2 !unused-parameter"},
    };
    check(examples, COUNT_OF(examples), show_name);
}

static void show_value(struct text *text, const struct plan *plan,
                       const struct configuration *configuration)
{
    (void)plan;
    AUTO_JSON json_object *spec = record_encode(spec, &configuration->spec);
    text_printf(text, "%s:%s", text_named(configuration->spec.values, "x"),
                json_dump(field(spec, "parameters")));
}

static void values_keep_their_text(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"command: a {{x}}\nparameters: {x: [no, 010, 1e3, 1.10, 2.5, 7]}",
         .expected = "no:{\"x\":\"no\"} 010:{\"x\":\"010\"} 1e3:{\"x\":\"1e3\"} "
                     "1.10:{\"x\":\"1.10\"} 2.5:{\"x\":2.5} 7:{\"x\":7}"},
        {"command: a\nparameters: {ranks: 64}\nderive: {x: 'ranks ^ (1/3)'}",
         .expected = "4:{\"ranks\":64}"},
        {"command: a\nderive: {y: '2 ^ 50', x: 'y / 1'}", .expected = "1125899906842624:{}"},
        {"command: a\nderive: {x: '1 / 4'}", .expected = "0.25:{}"},
        {"command: a\nparameters: {nodes: 2, ranks_per_node: 4}\nderive: {x: "
         "\"('%dx%d'):format(ranks, threads)\"}",
         .expected = "8x1:{\"nodes\":2,\"ranks_per_node\":4}"},
        {"command: a\nparameters: {fast: [true, false]}\nderive: {x: fast and 1 or 0}",
         .expected = "1:{\"fast\":\"true\"} 0:{\"fast\":\"false\"}"},
    };
    check(examples, COUNT_OF(examples), show_value);
}

static void show_run(struct text *text, const struct plan *plan,
                     const struct configuration *configuration)
{
    (void)plan;
    const struct spec *spec = &configuration->spec;
    struct sizes sizes = configuration->point->sizes;
    text_printf(text, "%s:%dx%dx%d:%s:%d@%g", launcher_kind_names[spec->launcher.kind], sizes.nodes,
                sizes.ranks, sizes.threads, text_named(spec->environment, "OMP_NUM_THREADS"),
                configuration->rule.runs, configuration->rule.precision);
}

static void defaults_are_settled(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"command: a", .expected = "none:1x1x1:1:31@0.02"},
        {"command: a\nparameters: {threads: 4}\nrepetitions: 5", .expected = "none:1x1x4:4:5@0"},
        {"command: a\nparameters: {ranks: 1}\nrepetitions: {precision: 1 %}",
         .expected = "srun:1x1x1:1:31@0.01"},
        {"command: a\nparameters: {ranks: 8}\nenvironment: {OMP_NUM_THREADS: '2,2'}",
         .expected = "srun:2x8x4:2,2:31@0.02"},
        {"command: a\nparameters: {threads: 2}\nenvironment: {OMP_NUM_THREADS: 8}",
         .expected = "none:1x1x2:2:31@0.02 !threads-override"},
        {"command: a\nparameters: {threads: [2, 8]}\nderive: {ranks: 16 // threads}",
         .expected = "srun:1x8x2:2:31@0.02 srun:1x2x8:8:31@0.02"},
        {"command: a\nvariants: [serial, {name: mpi, parameters: {ranks: 2}}]",
         .expected = "srun:1x1x1:1:31@0.02 srun:1x2x1:1:31@0.02"},
        {"command: a\nlauncher: '{{how}}'\nparameters: {how: [mpirun, flux run]}",
         .expected = "mpirun:1x1x1:1:31@0.02 text:1x1x1:1:31@0.02"},
        {"command: a\nrepetitions: 5", "none:1x1x1:1:11@0.02", "repetitions.max=11"},
        {"command: a\nrepetitions: 5", "none:1x1x1:1:31@0.02", "repetitions="},
    };
    check(examples, COUNT_OF(examples), show_run);
}

static void show_job(struct text *text, const struct plan *plan,
                     const struct configuration *configuration)
{
    const struct resource_request *request = &plan->settings.requests.items[configuration->group];
    text_printf(text, "%d:%dx%d:%gs", configuration->group, (int)request->nodes,
                (int)request->cpus_per_node, request->time);
    if (request->memory >= 0 || request->exclude)
        text_printf(text, ":%d:%s", (int)request->memory, request->exclude);
}

static void equal_requests_share_a_job(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"command: a\nparameters: {ranks: [1, 8, 32]}",
         .expected = "0:1x8:3600s 0:1x8:3600s 1:2x16:3600s"},
        {"command: a\nparameters: {ranks: [1, 8]}\nslurm: {exclusive: no}",
         .expected = "0:1x1:3600s 1:1x8:3600s"},
        {"command: a\nparameters: {t: [90, '10:00', 01:30:00, 1-2, '1-0:30', 2h]}\nslurm: {time: "
         "'{{t}}'}",
         .expected = "0:1x1:5400s 1:1x1:600s 0:1x1:5400s 2:1x1:93600s 3:1x1:88200s 4:1x1:7200s"},
        {"command: a\nslurm: {memory: 1.5G, exclude: [n1, n3]}",
         .expected = "0:1x1:3600s:1536:n1,n3"},
    };
    check(examples, COUNT_OF(examples), show_job);
}

static void show_reference(struct text *text, const struct plan *plan,
                           const struct configuration *configuration)
{
    (void)plan;
    text_printf(text, "%g>%d%s", configuration->scale, configuration->reference,
                configuration->ranking < 0 ? "" : "#");
}

static void series_find_their_references(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {"command: a\nparameters: {ranks: [4, 2], threads: 2}", .expected = "8>1 4>1"},
        {"command: a {{n}}\nparameters: {n: [x, y], ranks: [1, 2]}", .expected = "1>0 2>0 1>2 2>2"},
        {"command: a {{n}}\nparameters: {n: [x, y], ranks: [1, 2]}\nzip: [[n, ranks]]",
         .expected = "1>0 2>0"},
        {"command: a\nparameters: {n: [1, 2]}\nderive: {m: n * n, ranks: m}",
         .expected = "1>0 4>0"},
        {"command: a\nparameters: {t: [1, 2]}\nenvironment: {OMP_NUM_THREADS: '{{t}}'}",
         .expected = "1>0 2>0"},
        {"command: a\nparameters: {ranks: [1, 2], threads: [2, 1]}\nzip: [ranks, threads]",
         .expected = "2>0# 2>0#"},
        {"command: a\nvariants: [x, y]", .expected = "1>-1# 1>-1#"},
        {"command: a\nvariants: [x, y]\nscaling: {reference: y}", .expected = "1>1# 1>1#"},
        {"command: a\nparameters: {nodes: [1, 2], ranks_per_node: 4}\nscaling: {over: nodes}",
         .expected = "1>0 2>0"},
        {"command: a {{n}}\nparameters: {n: [x, y], ranks: [1, 2]}\nscaling: {reference: ranks=2}",
         .expected = "1>1 2>1 1>3 2>3"},
        {"command: a {{n}}\nparameters: {n: [x, y]}\nscaling: {reference: serial}\nvariants: "
         "[serial, {name: mpi, parameters: {ranks: [2, 4]}}]",
         .expected = "1>0 1>1 2>0 4>0 2>1 4>1"},
        {"command: a\nparameters: {ranks: [1, 2]}\nscaling: none", .expected = "1>-1 2>-1"},
    };
    check(examples, COUNT_OF(examples), show_reference);
}

static void faults_name_the_place_and_a_remedy(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"", "f:1: command is missing", "command: ./app"},
        {"just words", "f:1:", "command: ./app"},
        {"command: a\nrepetition: 3", "f:2: unknown key 'repetition'", "'repetitions'"},
        {"command: a\nranks: 3", "f:2:", "parameters.ranks"},
        {"command: a\npartition: x", "f:2:", "slurm.partition"},
        {"command: a\nslurm:\n  time: 5\n  warmup: 1", "f:4:", "top level"},
        {"command: a\nCommand: b", "f:2:", "given twice"},
        {"command: a\nversion: 2", "f:2: version", "only one"},
        {"command: a\nname: last", "f:2: name", "already names"},
        {"command: a\ntags: [7d]", "f:2: tags", "another tag"},
        {"command: a {{rnaks}}", "f:1: command", "{{ranks}}"},
        {"command: a\ntimeout: soon", "f:2: timeout", "10m"},
        {"command: a\ntimeout: '{{repetition}}'", "f:2:", "from run to run"},
        {"command: a\nsetup: cd {{run_dir}}", "f:2:", "before_each"},
        {"command: a\nsetup: [a, b]", "f:2: setup", "with |"},
        {"command: a\nrepetitions: 0", "f:2:", "from 1"},
        {"command: a\nrepetitions: {precision: 2}", "f:2:", "2%"},
        {"command: a\nrepetitions: {max: 5}", "f:2:", "repetitions: 5"},
        {"command: a\nparameters: [ranks]", "f:2:", "{ranks: [1, 2, 4]}"},
        {"command: a\nparameters:\n  ranks:\n    - 1\n    - two", "f:5: ranks", "whole number"},
        {"command: a\nparameters: {ranks: []}", "f:2:", "no values"},
        {"command: a\nparameters: {ranks: [1, 1]}", "f:2:", "twice"},
        {"command: a\nparameters: {my-size: 1}", "f:2:", "cannot be a name"},
        {"command: a\nparameters:\n  nodes: [1, 9]", "f:3: nodes=9", "has 4"},
        {"command: a\nparameters:\n  a: [1, 2]\n  b: [1]\nzip: [a, b]", "f:4: zip", "equally long"},
        {"command: a\nparameters: {ranks: 2}\nderive: {x: rnks * 2}", "f:3: derive.x, for ranks=2",
         "'rnks' is unknown"},
        {"command: a\nderive: {x: nil}", "f:2: derive.x", "gives nil"},
        {"command: a\nderive: {x: \"io.open('f')\"}", "f:2:", "'io' is unknown"},
        {"command: a\nderive: {x: \"('x'):rep(1e9)\"}", "f:2:", "memory"},
        {"command: a\nexclude: ranks != 1", "f:2: exclude", "~="},
        {"command: a\nexclude: ranks", "f:2:", "not true or false"},
        {"command: a\nexclude: ranks > 0", "f:2:", "every configuration"},
        {"command: a\nvariants: [{setup: x}]", "f:2:", "needs a name"},
        {"command: a\nvariants: [{name: x, primary: time}]", "f:2:", "whole campaign"},
        {"command: a\nmetrics: {t: '(x'}", "f:2: metrics.t.pattern", "not a regular expression"},
        {"command: a\nmetrics: {t: 'x'}", "f:2:", "( ) around"},
        {"command: a\nmetrics: {t: {unit: s}}", "f:2:", "needs a pattern"},
        {"command: a\nmetrics: {time: '(x)'}", "f:2:", "app_time"},
        {"command: a\nmetrics: {t: '(x)'}\nprimary: u", "f:3: primary", "max_rss, t"},
        {"command: a\nscaling: {reference: big}", "f:2:", "names no configuration"},
        {"command: a\nslurm: {time: 3-0}", "f:2: slurm.time", "at most 2d"},
        {"command: a\nhostfile: h\nscheduler: slurm", "f:2:", "scheduler: local"},
        {"command: a\nparameters: {a: &t [0,1,2,3,4,5,6,7,8,9], b: *t, c: *t, d: *t, e: *t, f: *t}",
         "f:2:", "limit of 100000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_fault(cases[i][0], cases[i][1], cases[i][2]);
    AUTO_FREE char *outcome = outcome_of("command: a", "slurm.tiem=5", show_name);
    assert_string_equal(outcome,
                        "--set slurm.tiem=5: unknown key 'slurm.tiem'; did you mean 'time'?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sweeps_expand_in_file_order),
        cmocka_unit_test(values_keep_their_text),
        cmocka_unit_test(defaults_are_settled),
        cmocka_unit_test(equal_requests_share_a_job),
        cmocka_unit_test(series_find_their_references),
        cmocka_unit_test(faults_name_the_place_and_a_remedy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
