/* misses.h - what a pattern failed to find in an output, and what a sample of output gives. */
#pragma once

#include "model/common.h"

#define CLUES(F)                                                                                   \
    F(TEXT, source, NULLABLE, "The stream or file that has these lines.")                          \
    F(BOOL, matches, DEFAULTED, "The pattern matches there, which is not where it is sought.")     \
    F(TEXTS, lines, DEFAULTED, "The nearest first.")
RECORD(clues, CLUES, "The lines of an output that come nearest to a pattern.");

#define MISS(F)                                                                                    \
    F(TEXT, sought, REQUIRED, "The id of the metric or the expected output.")                      \
    F(BOOL, optional, OPTIONAL)                                                                    \
    F(TEXT, cause, REQUIRED)                                                                       \
    F(BOOL, no_file, OPTIONAL, "There was nothing to read it from.")                               \
    F(RECORD(clues), nearest, OPTIONAL)
RECORD(miss, MISS, "Something that a sound run lacks, and that no run is known to have had.");

#define STORED_MISS(F)                                                                             \
    F(INT, configuration, REQUIRED)                                                                \
    F(INT64, run, REQUIRED)                                                                        \
    F(RECORD(miss), miss, REQUIRED)
RECORD(stored_miss, STORED_MISS);

/* ---- Samples of output ---- */

#define SAMPLED_METRIC(F)                                                                          \
    F(TEXT, name, REQUIRED, "Each member of a family has an entry.")                               \
    F(NUMBER, value, NULLABLE)                                                                     \
    F(TEXT, unit, NULLABLE)                                                                        \
    F(INT64, matches, NULLABLE, "Of its pattern.")                                                 \
    F(TEXT, line, NULLABLE, "Where the value is from; the first, if it is of several.")            \
    F(TEXT, error, NULLABLE, "Why it has no value.")                                               \
    F(BOOL, fails, REQUIRED, "A run with this output would fail by it.")                           \
    F(TEXTS, nearest, REQUIRED, "Without a value, the lines that come nearest to its pattern.")
RECORD(sampled_metric, SAMPLED_METRIC);

#define SAMPLED_EXPECTATION(F)                                                                     \
    F(TEXT, pattern, REQUIRED)                                                                     \
    F(BOOL, absent, REQUIRED, "It must not match.")                                                \
    F(BOOL, ranks, DEFAULTED, "It is one of `expect.ranks`.")                                      \
    F(TEXT, line, NULLABLE, "That of its first match.")                                            \
    F(TEXT, error, NULLABLE)                                                                       \
    F(BOOL, fails, REQUIRED)                                                                       \
    F(TEXTS, nearest, REQUIRED)
RECORD(sampled_expectation, SAMPLED_EXPECTATION);

#define SAMPLE_READING(F)                                                                          \
    F(TEXT, configuration, REQUIRED, "Of those with these patterns, the one that it suits best.")  \
    F(BOOL, fails, REQUIRED, "A run with this output would fail.")                                 \
    F(LIST(sampled_metric), metrics, REQUIRED)                                                     \
    F(LIST(sampled_expectation), expect, REQUIRED)                                                 \
    F(LIST(warning), warnings, REQUIRED)
RECORD(sample_reading, SAMPLE_READING, "What one set of patterns reads from a sample of output.");
