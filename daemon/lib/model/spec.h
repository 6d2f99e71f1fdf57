/* spec.h - a configuration as the planner resolved it: all that the agent needs to run it.
 * Its texts still hold their placeholders, which are filled in from `values` when they are used. */
#pragma once

#include "model/figures.h"
#include "model/identity.h"
#include "model/profile_settings.h"
#include "model/rule.h"

#define PARAMETER(F)                                                                               \
    F(TEXT, name, REQUIRED)                                                                        \
    F(NUMBER, number, OPTIONAL)                                                                    \
    F(TEXT, text, OPTIONAL) /* the spec's `values` have the text of either */
RECORD(parameter, PARAMETER, "A number only if it prints as it was typed.", .bare = true);

#define COMMAND_SOURCE(F)                                                                          \
    F(TEXTS, words, OPTIONAL)                                                                      \
    F(TEXT, text, OPTIONAL)
RECORD(command_source, COMMAND_SOURCE, "A list of arguments, or shell text.", .bare = true);

enum smt { SMT_ABSENT, SMT_AVOID, SMT_USE, SMT_COUNT };
ENUM_NAMES(smt, SMT_COUNT, NULL, "avoid", "use");

enum launcher_kind { LAUNCHER_NONE, LAUNCHER_MPIRUN, LAUNCHER_SRUN, LAUNCHER_TEXT, LAUNCHER_COUNT };
ENUM_NAMES(launcher_kind, LAUNCHER_COUNT, "none", "mpirun", "srun", "text");

/* What ranks are dealt out over, or confined to. */
enum domain {
    DOMAIN_UNSAID,
    DOMAIN_NONE,
    DOMAIN_HWTHREAD,
    DOMAIN_CORE,
    DOMAIN_NUMA,
    DOMAIN_SOCKET,
    DOMAIN_NODE,
    DOMAIN_COUNT
};
ENUM_NAMES(domain, DOMAIN_COUNT, NULL, "none", "hwthread", "core", "numa", "socket", "node");

#define LAUNCHER(F)                                                                                \
    F(ENUM(launcher_kind), kind, REQUIRED)                                                         \
    F(TEXT, text, OPTIONAL, "Shell text, if that is its kind.")                                    \
    F(TEXTS, args, OPTIONAL)                                                                       \
    F(TEXT, prefix, OPTIONAL)                                                                      \
    F(ENUM(domain), map_by, OPTIONAL)                                                              \
    F(ENUM(domain), bind_to, OPTIONAL)
RECORD(launcher, LAUNCHER);

#define STAGE(F)                                                                                   \
    F(TEXTS, link, OPTIONAL)                                                                       \
    F(TEXTS, copy, OPTIONAL)                                                                       \
    F(MAP(named_text), templates, OPTIONAL, "Destination to text.", .key = "template")             \
    F(TEXTS, keep, OPTIONAL)                                                                       \
    F(TEXT, start, OPTIONAL)
RECORD(stage, STAGE, "What goes into each run's own directory.");

#define BUILD_SOURCE(F)                                                                            \
    F(INT, id, REQUIRED, "From 1. Configurations may share one.")                                  \
    F(TEXT, text, REQUIRED)
RECORD(build_source, BUILD_SOURCE);

#define FREEZE(F)                                                                                  \
    F(TEXTS, paths, OPTIONAL)                                                                      \
    F(MAYBE, program, OPTIONAL)
RECORD(freeze, FREEZE, "The files to keep copies of, or true or false.", .bare = true);

enum take {
    TAKE_UNSAID,
    TAKE_LAST,
    TAKE_FIRST,
    TAKE_MIN,
    TAKE_MAX,
    TAKE_SUM,
    TAKE_MEAN,
    TAKE_MEDIAN,
    TAKE_COUNT
};
ENUM_NAMES(take, TAKE_COUNT, NULL, "last", "first", "min", "max", "sum", "mean", "median");

enum better { BETTER_UNSAID, BETTER_LOWER, BETTER_HIGHER, BETTER_COUNT };
ENUM_NAMES(better, BETTER_COUNT, NULL, "lower", "higher");

#define METRIC_DEFINITION(F)                                                                       \
    F(TEXT, name, OPTIONAL)                                                                        \
    F(TEXT, pattern, OPTIONAL, "It has one of these three.")                                       \
    F(TEXT, path, OPTIONAL)                                                                        \
    F(TEXT, expression, OPTIONAL)                                                                  \
    F(TEXT, from, OPTIONAL)                                                                        \
    F(ENUM(take), take, OPTIONAL)                                                                  \
    F(INT, skip, OPTIONAL)                                                                         \
    F(BOOL, optional, OPTIONAL)                                                                    \
    F(BOOL, quiet, OPTIONAL)                                                                       \
    F(NUMBER, resolution, OPTIONAL)                                                                \
    F(TEXT, unit, OPTIONAL)                                                                        \
    F(ENUM(better), better, OPTIONAL)                                                              \
    F(MAYBE, total, OPTIONAL)
RECORD(metric_definition, METRIC_DEFINITION);

#define RANK_CHECK(F)                                                                              \
    F(TEXTS, count, OPTIONAL)                                                                      \
    F(TEXTS, unless, OPTIONAL)                                                                     \
    F(TEXT, advice, OPTIONAL)
RECORD(rank_check, RANK_CHECK, "Where a program says how many ranks it uses.");

#define EXPECT(F)                                                                                  \
    F(TEXTS, output, OPTIONAL)                                                                     \
    F(TEXTS, absent, OPTIONAL)                                                                     \
    F(POINTER(rank_check), ranks, OPTIONAL)                                                        \
    F(BOOL, in_files, OPTIONAL)                                                                    \
    F(INTEGERS, status, OPTIONAL)
RECORD(expect, EXPECT, "What a successful run prints, does not print, and exits with.");

static inline struct rank_check expect_rank_check(const struct expect *expect)
{
    return expect->ranks ? *expect->ranks : (struct rank_check){0};
}

#define STORED_RESULT(F)                                                                           \
    F(NUMBERS, values, REQUIRED)                                                                   \
    F(INTEGERS, jobs, REQUIRED)                                                                    \
    F(NUMBER, wall, NULLABLE, "The median time.")                                                  \
    F(NUMBER, cpu, NULLABLE, "The median cpu_time.")                                               \
    F(NUMBER, tick, NULLABLE)                                                                      \
    F(NUMBER, variance, NULLABLE, "Of the offsets between allocations in its history.")            \
    F(NUMBER, degrees, NULLABLE, "Of freedom, of that variance.")                                  \
    F(INLINE(outcomes), runs, REQUIRED)
RECORD(stored_result, STORED_RESULT, "What a twin's baseline gave in one metric.");

#define INHERITED_RESULT(F)                                                                        \
    F(TEXT, metric, REQUIRED)                                                                      \
    F(POINTER(stored_result), result, NULLABLE)
RECORD(inherited_result, INHERITED_RESULT, .bare = true);

/* The planner fills each of these from the campaign file's key of the same name. */
#define SPEC_KEYS(F)                                                                               \
    F(TEXT, description, OPTIONAL)                                                                 \
    F(RECORD(command_source), command, OPTIONAL)                                                   \
    F(RECORD(command_source), wrapper, OPTIONAL)                                                   \
    F(BOOL, oversubscribe, OPTIONAL)                                                               \
    F(TEXT, hostfile, OPTIONAL)                                                                    \
    F(TEXT, directory, OPTIONAL)                                                                   \
    F(MAP(named_text), environment, OPTIONAL)                                                      \
    F(TEXTS, unset, OPTIONAL)                                                                      \
    F(TEXT, setup, OPTIONAL)                                                                       \
    F(TEXT, before_each, OPTIONAL)                                                                 \
    F(TEXT, after_each, OPTIONAL)                                                                  \
    F(INT, warmup, OPTIONAL)                                                                       \
    F(POSITIVE, timeout, OPTIONAL)                                                                 \
    F(POSITIVE, delay, OPTIONAL)                                                                   \
    F(INT64, max_output, OPTIONAL, "In MiB; 0 for no limit.", .unset = -1)                         \
    F(MAP(metric_definition), metrics, OPTIONAL)                                                   \
    F(RECORD(expect), expect, OPTIONAL)                                                            \
    F(RECORD(freeze), freeze, OPTIONAL)                                                            \
    F(TEXT, checkpoint, OPTIONAL)                                                                  \
    F(TEXTS, fingerprint, OPTIONAL)                                                                \
    F(TEXTS, outputs, OPTIONAL)

#define SPEC(F)                                                                                    \
    F(TEXT, name, DEFAULTED)                                                                       \
    F(TEXT, key, DEFAULTED)                                                                        \
    F(TEXT, variant, NULLABLE)                                                                     \
    F(MAP(parameter), parameters, DEFAULTED)                                                       \
    F(MAP(named_text), values, REQUIRED, "Each placeholder, except repetition and run_dir.")       \
    F(INT, nodes, REQUIRED)                                                                        \
    F(INT, ranks, REQUIRED)                                                                        \
    F(INT, ranks_per_node, REQUIRED)                                                               \
    F(INT, threads, REQUIRED)                                                                      \
    F(INT, gpus_per_rank, DEFAULTED)                                                               \
    F(BOOL, in_script, OPTIONAL, "The user's job script starts the agent.")                        \
    F(ENUM(smt), smt, OPTIONAL, "Only on nodes with several hardware threads per core.")           \
    F(TEXT, base, REQUIRED, "The directory at which relative paths start.")                        \
    F(TEXT, primary, REQUIRED)                                                                     \
    SPEC_KEYS(F)                                                                                   \
    F(JSON, metrics_text, OPTIONAL, "As written, for identities to hash.", .key = "metrics")       \
    F(RECORD(launcher), launcher, REQUIRED)                                                        \
    F(POINTER(stage), stage, OPTIONAL)                                                             \
    F(RECORD(build_source), build, OPTIONAL)                                                       \
    F(POINTER(profile_settings), profile, OPTIONAL)                                                \
    F(TEXT, race, OPTIONAL, "With goal.per, the terms that name its race.")                        \
    F(RECORD(rule), afresh, OPTIONAL, "In a race, how it is measured again if it wins.")           \
    F(BOOL, baseline, OPTIONAL, "It is a twin of --against.")                                      \
    F(MAP(inherited_result), stored_results, OPTIONAL, "Once its baseline is deleted.")            \
    F(TEXTS, observed, OPTIONAL, "The code that only a baseline's runs have shown.")               \
    F(TEXTS, script_inputs, OPTIONAL, "What the job script reads.")                                \
    F(MAP(result_file), result_files, OPTIONAL)                                                    \
    F(TEXT, frozen_from, OPTIONAL, "Of release 1.0.0: the program that `command` is a copy of.")   \
    F(RECORD(command_source), written_command, OPTIONAL, "With it, the command as it was.")
RECORD(spec, SPEC, "A configuration as the planner resolved it.");

#define LAUNCH_PREVIEW(F)                                                                          \
    F(TEXT, command, NULLABLE, "With its launcher.")                                               \
    F(TEXT, directory, NULLABLE)                                                                   \
    F(MAP(named_text), environment, REQUIRED, "Only what the definition sets.")                    \
    F(BOOL, provisional, REQUIRED, "Setup, a build or a job script may change the launcher.")      \
    F(MAP(named_text), templates, REQUIRED, "The generated files' texts.")                         \
    F(TEXT, build, NULLABLE)
RECORD(launch_preview, LAUNCH_PREVIEW, "A spec's first run, as a dry run shows it.");
