#include "quantities.h"
#include "readings.h"

#define WORD "=(\\S*)"
#define REST "=(.*)"
#define DIGITS "=([0-9.]+)"
#define TIME "time ([0-9.]+)"
#define N "n ([0-9.]+)"
#define LAST "(\\S+)$"

struct example {
    const char *text, *pattern, *unit;
    double value;
    double tick; /* 0 if it is of no interest */
    const char *error;
};
#define READS(text, pattern, unit, value)                                                          \
    {                                                                                              \
        text, pattern, unit, value, 0, NULL                                                        \
    }
#define TICKS(text, pattern, unit, value, tick)                                                    \
    {                                                                                              \
        text, pattern, unit, value, tick, NULL                                                     \
    }
#define FAILS(text, pattern, unit, error)                                                          \
    {                                                                                              \
        text, pattern, unit, 0, 0, error                                                           \
    }

static void check(const struct example *examples, size_t count)
{
    int wrong = 0;
    for (const struct example *one = examples; one < examples + count; one++) {
        struct attempt got = attempt(one->text, one->pattern, one->unit);
        bool is_right = one->error ? !got.is_read && strstr(got.err.message, one->error)
                                   : got.is_read && is_close(got.quantity.value, one->value) &&
                                         (one->tick == 0 || is_close(got.quantity.tick, one->tick));
        if (!is_right)
            print_error("'%s' with '%s' in %s gave %.12g, tick %g: %s\n", one->text, one->pattern,
                        one->unit ? one->unit : "no unit", got.quantity.value, got.quantity.tick,
                        got.has_matched ? got.err.message : "no match");
        wrong += !is_right;
    }
    assert_int_equal(wrong, 0);
}
#define CHECK(...)                                                                                 \
    (void)state;                                                                                   \
    check((const struct example[]){__VA_ARGS__}, COUNT_OF(((const struct example[]){__VA_ARGS__})))

/* clang-format off */
static void a_second_time_is_no_part_of_the_first(void **state)
{
    CHECK(READS("time 5 s 250 ms per step", "time (\\S+) s", "s", 5),
          READS("time 5 s 250 ms per step", "(\\S+) ms per step", "ms", 250),
          READS("time 64 ms 12.1 us per call", "time (\\d+) ms", "ms", 64),
          READS("BM_a 12 ms 900 us 100", "BM_a (\\S+)", "ms", 12),
          READS("time 5 s 250 ms", TIME, "s", 5.25),
          READS("time 2 min 30 s per epoch", TIME, "s", 150));
}

static void a_temperature_is_in_kelvin(void **state)
{
    CHECK(READS("T = 300K", "T = ([0-9.]+)", NULL, 300),
          READS("Temperature: 300K", LAST, NULL, 300),
          READS("temp=300K", WORD, "kelvin", 300),
          READS("temp=300K", WORD, "K", 300),
          READS("T = 300 K P = 1 bar", "T = (\\S+)", NULL, 300),
          READS("n 100 m 200 t 1.5 s", "n (\\d+)", NULL, 100),
          READS("T = 1.5k", LAST, NULL, 1500),
          READS("COUNT = 300K", LAST, NULL, 300000));
}

static void a_minus_that_the_pattern_requires_is_left_out(void **state)
{
    CHECK(READS("energy -5.2 Ha", "energy -([0-9.]+)", NULL, 5.2),
          READS("time -1.5", "time \\-(\\S+)", "s", 1.5),
          READS("energy -5.2", "energy -?([0-9.]+)", NULL, -5.2),
          READS("energy -5.2", "energy (?:\\+|-)([0-9.]+)", NULL, -5.2));
}

static void a_point_or_equal_numbers_show_columns(void **state)
{
    CHECK(READS("4 250.5 s", "([0-9.]+) s", "s", 250.5),
          READS("Triad 512 250.5", LAST, NULL, 250.5),
          READS("iterations 12 345.6 s", "iterations (\\d+)", NULL, 12),
          READS("grid 128 128 128", "grid (\\d+)", NULL, 128),
          READS("n 1 234.5", "n ([0-9 .]+)", NULL, 1234.5),
          FAILS("n 1 111 111", N, NULL, "ambiguous"),
          FAILS("n 1 234 567.", N, NULL, "ambiguous"));
}

static void a_rate_of_bytes_may_lack_its_b(void **state)
{
    CHECK(READS("bytes_per_second=3.5Gi/s", "=([0-9.]+)Gi/s", "GiB/s", 3.5),
          READS("bytes_per_second=3.5G/s", "=([0-9.]+)G/s", "GB/s", 3.5),
          READS("bytes_per_second=512Mi/s", WORD, "GiB/s", 0.5),
          FAILS("=3.5GHz", WORD, "GB/s", "does not convert"));
}

static void the_base_unit_is_named(void **state)
{
    (void)state;
    assert_string_equal(attempt("=1.5 ms", DIGITS, NULL).quantity.base, "s");
    assert_string_equal(attempt("=1m5s", DIGITS, NULL).quantity.base, "s");
    assert_string_equal(attempt("Copy (MB/s): 10", LAST, NULL).quantity.base, "B/s");
    assert_string_equal(attempt("=3 min", "(\\d+) min", NULL).quantity.base, "");
    assert_null(attempt("=1.5", DIGITS, NULL).quantity.base);
}

static void numerals_are_read_whole(void **state)
{
    CHECK(TICKS("=12", WORD, NULL, 12, 1),
          TICKS("=-0.250", WORD, NULL, -0.25, 0.001),
          TICKS("=+.5", WORD, NULL, 0.5, 0.1),
          TICKS("=12.", WORD, NULL, 12, 1),
          TICKS("=1e3", WORD, NULL, 1000, 1000),
          TICKS("=1.5D+03", WORD, NULL, 1500, 100),
          TICKS("=1.5d3", WORD, NULL, 1500, 100),
          TICKS("=3.14-114", WORD, NULL, 3.14e-114, 1e-116),
          TICKS("=0.1+101", WORD, NULL, 1e100, 1e100),
          TICKS("=  7.5 ", REST, NULL, 7.5, 0.1),
          TICKS("=0.12345678901234567890123", WORD, NULL, 0.12345678901234568, 1e-23),
          TICKS("=1.5D+03", DIGITS, NULL, 1500, 100),
          TICKS("=3.14-114 s", DIGITS, NULL, 3.14e-114, 1e-116),
          TICKS("=12.75", "=(\\d+)", NULL, 12.75, 0.01),
          READS("1.5D+03 s", "([0-9.]+) s", NULL, 1500),
          READS("1.5e-03 s", "([0-9.]+) s", NULL, 0.0015),
          READS("0.25 s", "(\\d+) s", NULL, 0.25),
          READS("took 123", ".*(\\d+)", NULL, 123),
          READS("n 0x1F", N, NULL, 31),
          READS("n 0x1F", "x(\\w+)", NULL, 31),
          READS("n 0xff", LAST, NULL, 255),
          READS("n 10x10", N, NULL, 10),
          READS("n 1.234", LAST, NULL, 1.234),
          READS("Time....1.5", "\\.+(\\d\\S+)", NULL, 1.5),
          READS("Time....15", "Time([0-9.]+)", NULL, 15),
          READS("=3.2x", WORD, NULL, 3.2),
          FAILS("=****", WORD, NULL, "'****' is not a number"),
          FAILS("=NaN", WORD, NULL, "'NaN' is not"),
          FAILS("=-Infinity", WORD, NULL, "'-Infinity' is not"),
          FAILS("=", WORD, NULL, "'' is not"),
          FAILS("=.", WORD, NULL, "'.' is not"),
          FAILS("=1e999", WORD, NULL, "too large"),
          FAILS("=12abc", WORD, NULL, "'12abc' is not"),
          FAILS("=3/4", WORD, NULL, "'3/4' is not"),
          FAILS("=10-20", WORD, NULL, "'10-20' is not"),
          FAILS("=1.2.3", "=(\\d+\\.\\d+)", NULL, "'1.2.3' is not"),
          FAILS("n 1.234.567", LAST, NULL, "'1.234.567' is not"),
          FAILS("=0x1.8p3", DIGITS, NULL, "is not"),
          FAILS("=1.#INF", DIGITS, NULL, "is not"),
          FAILS("=1.5E+", DIGITS, NULL, "no known unit"),
          FAILS("=2^10", DIGITS, NULL, "power"),
          FAILS("=1.5 x 10^3", DIGITS, NULL, "power"),
          FAILS("=0.15E 03", DIGITS, NULL, "power"));
}

static void a_minus_is_told_from_a_hyphen(void **state)
{
    CHECK(READS("d -3.5 s", "([0-9.]+) s", NULL, -3.5),
          READS("d=\u22123.5 s", "([0-9.]+) s", NULL, -3.5),
          READS("d \u22123.5", LAST, NULL, -3.5),
          READS("1.5e\u22123", LAST, NULL, 0.0015),
          READS("step-3.5", "([0-9.]+)", NULL, 3.5),
          READS("10-20", "(\\d+)$", NULL, 20),
          READS("=10-100", DIGITS, NULL, 10),
          READS("---3.5", "([0-9.]+)", NULL, 3.5),
          READS("---3.5", "(-?[0-9.]+)", NULL, 3.5),
          READS("1.5 +/-0.2", "([0-9.]+)$", NULL, 0.2),
          READS("0.12E+01-0.34E+01", "(\\d\\.\\d+E.\\d+)$", NULL, -3.4),
          READS("lag -1m5s", "([0-9.]+)s", "s", -65));
}

static void digit_groups_are_told_from_columns(void **state)
{
    CHECK(READS("n 1'234", N, NULL, 1234),
          READS("n 1_000", N, NULL, 1000),
          READS("n 1\u202f234", N, NULL, 1234),
          TICKS("n 1,234.5", N, NULL, 1234.5, 0.1),
          READS("n 1,234,567 cycles", "(\\d+) cycles", NULL, 1234567),
          READS("n 1,234.5, ok", N ",", NULL, 1234.5),
          READS("n 1,234.5, ok", "([0-9.]+), ok", NULL, 1234.5),
          READS("rate 1,234.5, ok", "rate (\\S+), ok", NULL, 1234.5),
          READS("n 1,234", "(\\d+(?:,\\d{3})*)", NULL, 1234),
          READS("n 1,234", "(\\d+(?:,\\d+)?)", NULL, 1.234),
          FAILS("bench: 1,234 ns/iter", ": ([\\d,]+)", "ns", "as (\\d+(?:,\\d{3})*) for thousands, or as (\\d+(?:,\\d+)?) for"),
          READS("bench: 1,234 ns/iter", ": (\\d+(?:,\\d{3})*)", "ns", 1234),
          READS("n 1.234,5", "([0-9.,]+)", NULL, 1234.5),
          READS("n 1 234 567", "n ([0-9 ]+)", NULL, 1234567),
          FAILS("n 1 234 567", N, NULL, "'1 234 567' is ambiguous"),
          FAILS("n 1 234 567 cells", "(\\d+) cells", NULL, "ambiguous"),
          FAILS("n 1 234 567", "\\S+ (\\d+)", NULL, "ambiguous"),
          FAILS("n 1,234", N, NULL, "'1,234' is ambiguous"),
          FAILS("n 1,234", LAST, NULL, "'1,234' is ambiguous"),
          FAILS("n 1,5", N, NULL, "'1,5' is ambiguous"),
          FAILS("n 1.234,5", N, NULL, "ambiguous"),
          FAILS("n 12,34,567", N, NULL, "ambiguous"),
          FAILS("n 1,5, ok", "([0-9.]+), ok", NULL, "ambiguous"),
          FAILS("n 1,234, ok", "n ([^,]+)", NULL, "ambiguous"),
          FAILS("4,128,256", "^(\\d+)", NULL, "ambiguous"),
          FAILS("time 1'23\"", TIME, "s", "ambiguous"),
          READS("n 1 234 567", N "(?<unit>)", NULL, 1),
          READS("12 345 678", "^(\\d+)", NULL, 12),
          READS("12 345 678", "^\\d+ (\\d+)", NULL, 345),
          READS("12 345 678", "(\\d+)$", NULL, 678),
          READS("row 12 345 678", "row\\s+\\S+\\s+(\\S+)", NULL, 345),
          READS("row 12 345 678", "row (\\d+) \\d+", NULL, 12),
          READS("row 12  345  678", "row (\\d+)", NULL, 12),
          READS("rank 1 234.5 s", "([0-9.]+) s", "s", 234.5),
          READS("=12, then", DIGITS, NULL, 12),
          READS("=0.5,2.5", DIGITS, NULL, 0.5),
          READS("=8,1024", "=(\\d+),", NULL, 8),
          READS("1,234,5.5", "^(\\d+),", NULL, 1),
          READS("a,1,234,b", "a,([^,]+)", NULL, 1),
          READS("a,4,123.5", "([0-9.]+)$", NULL, 123.5),
          READS("RESULT 4 123.456", "RESULT \\w+ (\\S+)", "s", 123.456),
          READS("node01 123", LAST, NULL, 123),
          FAILS("node01 123 456", LAST, NULL, "ambiguous"),
          READS("n 1 000", N, NULL, 1000),
          READS("x86_64", "x(\\d+)", NULL, 86),
          READS("x86_64", "_(\\d+)", NULL, 64),
          READS("run_100_200", "run_(\\d+)", NULL, 100));
}

static void durations_are_read_in_every_spelling(void **state)
{
    CHECK(TICKS("=1m15.00s", REST, "s", 75, 0.01),
          TICKS("=1m 3.00s", REST, "s", 63, 0.01),
          TICKS("=1h32m", REST, "s", 5520, 60),
          TICKS("=2h 5m", REST, "min", 125, 1),
          TICKS("=1d 3h", REST, "h", 27, 1),
          TICKS("=5d3h", DIGITS, NULL, 442800, 3600),
          TICKS("=0:01:05", REST, "ms", 65000, 1000),
          TICKS("=1:23.45", REST, "s", 83.45, 0.01),
          READS("=1-02:03:04", REST, "s", 93784),
          READS("=1-02:03", REST, "s", 93780),
          READS("=1 day, 2:03:04", REST, "s", 93784),
          READS("=1h32:05", REST, "s", 5525),
          READS("=2 minutes 5 seconds", REST, "s", 125),
          READS("=2 minutes and 5 seconds", DIGITS, "s", 125),
          READS("=1 min, 5 s", REST, "s", 65),
          READS("=0 days 0 hours 1 minutes 5 seconds 250 msec", DIGITS, "s", 65.25),
          READS("=1H2M3S", "H(\\d)", "s", 3723),
          READS("=PT1M5S", REST, "s", 65),
          READS("=P1DT2H", "(\\d+)H", "h", 26),
          READS("=1:30 h", REST, "min", 90),
          READS("wall (hh:mm) 1:30", LAST, "min", 90),
          READS("Elapsed (wall clock) time (h:mm:ss or m:ss): 1:30.50", LAST, "s", 90.5),
          READS("SOLVER total 1m15.00s WALL", "([0-9.]+)s WALL", "s", 75),
          READS("PWSCF : 1m 3.00s CPU 1m 4.00s WALL", "([0-9.]+)s WALL", "s", 64),
          READS("PWSCF : 1m 3.00s CPU 1m 4.00s WALL", ": ([0-9.]+)", "s", 63),
          READS("12.3s CPU 13.4s WALL", "(\\S+) WALL", "s", 13.4),
          READS("real 1m51.126s", "real (\\d+)m([0-9.]+)s", "s", 111.126),
          READS("real 1m51.126s", "real (\\d+)m([0-9.]+)s", NULL, 111.126),
          READS("real 1m5.320s", "([0-9.]+)s", NULL, 65.32),
          READS("real 1m5.320s", "real ([0-9.]+)", NULL, 65.32),
          READS("time 1:05.32", TIME, NULL, 65.32),
          READS("time 1:05.32 elapsed", "([0-9.]+) elapsed", NULL, 65.32),
          READS("Total wall time: 0:01:05", "time: ([0-9.]+)", NULL, 65),
          READS("lap 1:20", "(\\d+):(\\d+)", NULL, 80),
          READS("0.01user 0.00system 0:01.05elapsed", "(\\S+)elapsed", "s", 1.05),
          READS("0.01user 0.00system 1:01.05elapsed", "([0-9.]+)elapsed", "s", 61.05),
          READS("0.01user 0.00system 0:01.05elapsed", "(\\S+)user", "s", 0.01),
          READS("rank0:12.5", ":(\\S+)", "s", 12.5),
          READS("rank1:12.5", "([0-9.]+)$", "s", 12.5),
          READS("rank 1:12.5", ":(\\S+)", "s", 12.5),
          READS("rank1:1:12.5", "rank1:([0-9.]+)", "s", 72.5),
          READS("3:12.5 ms", "([0-9.]+) ms", "ms", 12.5),
          READS("3:12.5", ":(\\S+)", "MB/s", 12.5),
          READS("12:30:45 1.5", LAST, "s", 1.5),
          READS("time 1m      3s", TIME, "s", 60),
          READS("3:12.5", "^\\d+:(\\S+)", "s", 12.5),
          FAILS("elapsed 3:12.5", "\\d+:(\\S+)", "s", "'3:12.5' is ambiguous"),
          FAILS("ratio 1:20", "ratio (\\d+)", NULL, "ambiguous"),
          FAILS("time 1:75", TIME, "s", "ambiguous"),
          FAILS("time 1:02:03:04", TIME, "s", "ambiguous"),
          FAILS("time 0:01:05,123", TIME, "s", "ambiguous"),
          FAILS("time 1h32", TIME, "s", "ambiguous"),
          FAILS("time 1h32", "(\\d+)$", "s", "ambiguous"),
          FAILS("time 1 min 75 s", TIME, "s", "ambiguous"),
          TICKS("real 0m1,234s", "real ([0-9.]+)", "s", 1.234, 0.001),
          READS("real\t2m1,307s", "real\\s+(\\S+)", "s", 121.307),
          READS("real 2m1,307s", "([0-9.]+)s", "s", 121.307),
          READS("real 2m1,307s", "(\\d+)m([\\d,]+)s", "s", 121.307),
          READS("Elapsed time:  0 days  0 hours  1 minutes  5.2 seconds.", "([\\d.]+) seconds", "s", 65.2),
          READS("Job cpu time:  1 days  2 hours 11 minutes  5.2 seconds.", "time: +(\\d+)", "s", 94265.2),
          READS("time.....1m5s", "([0-9.]+)s", "s", 65),
          FAILS("=1m5s", REST, "MB", "does not convert"));
}

static void units_are_converted(void **state)
{
    CHECK(TICKS("time 950 ms", TIME, "s", 0.95, 0.001),
          TICKS("time 1.50 s", TIME, "ms", 1500, 10),
          READS("time 12 \u00b5s", TIME, "ns", 12000),
          READS("time 12\u00a0usec", TIME, "\u03bcs", 12),
          READS("time 12 nanoseconds", TIME, "us", 0.012),
          READS("time 1.5 CPU seconds", TIME, "ms", 1500),
          READS("time 12 micro-seconds", TIME, "ms", 0.012),
          READS("=3.5 m/s", DIGITS, NULL, 3.5),
          READS("=3.5 km/s", DIGITS, "m/s", 3500),
          READS("1.2u 0.3s", "([0-9.]+)u", "s", 1.2),
          FAILS("time 5u", TIME, "s", "no known unit"),
          READS("time 12 [ms]", TIME, "s", 0.012),
          READS("time 1.5 min", TIME, "s", 90),
          READS("time 12 ms/step", TIME, "s", 0.012),
          READS("time 12 ms", TIME, "us/op", 12000),
          READS("time 1.5 \u00b1 0.1 ms", TIME, "s", 0.0015),
          READS("rtt min/avg/max = 0.1/0.2/0.3 ms", "/([0-9.]+)/", "s", 0.0002),
          READS("It took 1.5s.", LAST, "ms", 1500),
          READS("It took 1.5.", "took ([0-9.]+)", "s", 1.5),
          READS("elapsed 800 ms 20", "elapsed (\\S+) (s|ms)", NULL, 0.8),
          READS("ms | 800", "(?<unit>\\w+) . (\\d+)", "s", 0.8),
          READS("=5 m 3", "=(\\d+) (?<unit>\\w+)", "s", 300),
          READS("=1 GiB/s", DIGITS, "MB/s", 1073.741824),
          READS("=8 Gbit/s", DIGITS, "MB/s", 1000),
          READS("=8 Gb/s", DIGITS, "GB/s", 1),
          READS("=1500 MBytes/sec", REST, "GB/s", 1.5),
          READS("=3 MB per second", REST, "kB/s", 3000),
          READS("=1500 Mflop/s", DIGITS, "GFLOPS", 1.5),
          READS("=1.5 tflops", DIGITS, "Gflop/s", 1500),
          READS("=1500 Mop/s", DIGITS, "Gop/s", 1.5),
          READS("=2 Mops", DIGITS, "ops/sec", 2e6),
          READS("=2 kWh", DIGITS, "MJ", 7.2),
          READS("=250 mW", DIGITS, "W", 0.25),
          READS("=2400 MHz", DIGITS, "GHz", 2.4),
          READS("=1.2 us/day", DIGITS, "ns/day", 1200),
          READS("=85%", WORD, "%", 85),
          READS("=1.5G", WORD, "MiB", 1536),
          READS("=1.5G", WORD, "GB", 1.5),
          READS("=1.5k", WORD, "cells", 1500),
          READS("=1.5 Mcells", REST, "cells", 1.5e6),
          READS("=1.5 million cells", REST, "Mcells", 1.5),
          READS("=1.5k MB/s", DIGITS, "GB/s", 1.5),
          READS("=120 steps/min", DIGITS, "steps/s", 2),
          READS("=12 it/s", DIGITS, "steps/s", 12),
          READS("=900 katom-step/s", DIGITS, "Matom-step/s", 0.9),
          READS("=3 kwidgets", DIGITS, "widgets", 3000),
          READS("=3 ok", DIGITS, "Tokens", 3),
          READS("=300 K", DIGITS, "K", 300),
          FAILS("=12 MB", DIGITS, "s", "is in 'MB', which does not convert to the metric's unit 's'"),
          FAILS("=12ms", DIGITS, "cells", "does not convert"),
          FAILS("=2.5 s/it", DIGITS, "it/s", "does not convert"),
          FAILS("=2 hours/ns", DIGITS, "ns/day", "does not convert"),
          READS("=8 Mb", DIGITS, "MB", 8),
          READS("=8 kb", DIGITS, "bit", 8000),
          READS("sha256 1219616.34k", LAST, "MB/s", 1219.61634),
          READS("=2 kIOPS", DIGITS, "IOPS", 2000),
          READS("=2 GUPS", DIGITS, "MLUP/s", 2000),
          FAILS("=1.5G", DIGITS, "MB", "give a `unit` with that prefix"),
          FAILS("=12 jiffies", "=(\\d+) (?<unit>\\w+)", "s", "does not convert"));
}

static void without_a_unit_it_is_the_patterns_or_the_base(void **state)
{
    CHECK(READS("time 12ms", TIME, NULL, 0.012),
          READS("time 1.2s", TIME, NULL, 1.2),
          READS("time 1.2s", LAST, NULL, 1.2),
          READS("n 1.5k", N, NULL, 1500),
          READS("=2 GiB", DIGITS, NULL, 2147483648),
          READS("=900 katom-step/s", DIGITS, NULL, 9e5),
          READS("=900 keys/s", DIGITS, NULL, 900),
          READS("=12.5 ns/day", DIGITS, NULL, 12.5),
          READS("=85%", DIGITS, NULL, 85),
          READS("time 12 ms", "([0-9.]+) ms", NULL, 12),
          READS("time 12 ms", "([0-9.]+)\\s*ms\\b", NULL, 12),
          READS("time 12 ms", "([0-9.]+) m?s", NULL, 0.012),
          READS("time 12 ms", "([0-9.]+) (?:ms|s)", NULL, 0.012),
          READS("time 12 ms", "([0-9.]+) ms|([0-9.]+) s", NULL, 0.012),
          READS("=12 MB/s", "([0-9.]+) MB", NULL, 12),
          READS("time 1s 500ms", "([0-9.]+)ms", NULL, 1500),
          READS("Temp 300 K", "Temp (\\S+)", NULL, 300),
          READS("dx 0.5 m", "dx (\\S+)", NULL, 0.5),
          FAILS("n 5m", N, NULL, "may or may not be its unit"));
}

static void the_next_key_is_no_unit(void **state)
{
    CHECK(READS("time 1.5 GFLOPS 20", TIME, NULL, 1.5),
          READS("time 1.5 GFLOPS 20", TIME, "s", 1.5),
          READS("time 1.5 GFLOPS 20", LAST, "MFLOPS", 20000),
          READS("time 1.5 GFLOPS 20", LAST, NULL, 20),
          READS("iters 100 GFLOPS 20", "iters (\\d+)", NULL, 100),
          READS("GFLOPS 1.5 MFLOPS 1500", "GFLOPS (\\S+)", "MFLOPS", 1500),
          READS("n=100 ms=12", "n=(\\d+)", NULL, 100),
          READS("n=100 ms=12", "ms=(\\d+)", "s", 0.012),
          READS("size: 100 MB/s: 12", "size: (\\d+)", NULL, 100),
          READS("avg 1.5 min 1.2 max 1.9", "avg (\\S+)", "s", 1.5),
          READS("avg 1.5 min 1.2 max 1.9", "min (\\S+)", "s", 1.2),
          READS("avg 1.5 min 1.2 max 1.9", LAST, "s", 1.9),
          READS("time 1.5 m 200 k 300", TIME, "s", 1.5),
          READS("n 100 m 200 k 300", "m (\\d+)", NULL, 200),
          READS("wall 12.5 day 3", "wall (\\S+)", "s", 12.5),
          READS("Loop time of 1.5 on 4 procs", "of (\\S+)", "s", 1.5),
          READS("Loop time of 1.5 on 4 procs", "on (\\S+)", NULL, 4),
          READS("1.5 s 20 MB", "^(\\S+)", "ms", 1500),
          READS("1.5 s 20 MB", "s (\\S+)", NULL, 2e7),
          READS("time 15 ms 20 iterations", TIME, "s", 0.015),
          READS("time 15 ms 20", TIME, NULL, 0.015),
          READS("BM_copy   1234 ns   1230 ns   567890", "BM_copy +(\\d+)", NULL, 1.234e-6),
          READS("BM_copy   1234 ns   1230 ns   567890", LAST, NULL, 567890),
          READS("max time 5 min", TIME, "s", 300),
          FAILS("copy 900 MB/s 20", "copy (\\S+)", NULL, "may or may not be its unit"),
          FAILS("time 1.5 min 1.2", TIME, "s", "may or may not be its unit"),
          READS("time 1.5 min 1.2", TIME "(?<unit>)", "s", 1.5),
          READS("time 1.5 min 1.2", "time (\\S+ min)", "s", 90));
}

static void a_label_may_name_the_unit(void **state)
{
    CHECK(READS("Time (ms): 12", LAST, "s", 0.012),
          READS("Time [us] = 12", LAST, "ms", 0.012),
          READS("Time(s): 12", LAST, "ms", 12000),
          READS("Time (ms) for 100 steps: 12", LAST, "s", 0.012),
          READS("Time (ms): 12 13 14", LAST, "s", 0.014),
          READS("Time (ms): min 12 max 14", LAST, "s", 0.014),
          READS("Time (ms): 12 s", ": (\\S+)", "s", 12),
          READS("Time in milliseconds = 12", LAST, "s", 0.012),
          READS("Time in min: 2", LAST, "s", 120),
          READS("time_ms=12", DIGITS, "s", 0.012),
          READS("\"elapsedMs\": 12", LAST, "s", 0.012),
          READS("time/ms 12", LAST, "s", 0.012),
          READS(" Mop/s total     =   1500.5", LAST, "Gop/s", 1.5005),
          READS("Time (ms): 12", "Time \\(ms\\): (\\S+)", NULL, 12),
          READS("Time (ms): 12", LAST, NULL, 0.012),
          READS("time_ms 12", LAST, NULL, 12),
          READS("time_min 12", LAST, "s", 12),
          READS("NS solver 12", LAST, "s", 12),
          READS("second pass: 12", LAST, "ms", 12),
          READS("rank's time: 12", LAST, "ms", 12),
          READS("setup 100 ms total 3.5", LAST, "s", 3.5),
          READS("Time for 100 MB: 12", LAST, "s", 12),
          READS("Time (ms): 12\ntotal 3.5", "total (\\S+)", "s", 3.5),
          FAILS("Time (min): 12", LAST, "s", "may or may not be its unit"),
          FAILS("setup (ms): 12 solve: 3.5", LAST, "s", "may or may not be its unit"));
}

static void a_label_is_no_part_of_a_duration(void **state)
{
    CHECK(READS("fft3d 1.5 s", "fft3d (\\S+) s", "s", 1.5),
          READS("fft3d 1.5 s", "(\\S+) s", NULL, 1.5),
          READS("fft3d 2 h", "(\\S+) h", "h", 2),
          READS("fft3d 2 h", "fft(\\d)", "d", 3),
          READS("conv2d 12.5 ms", "(\\S+) ms", "ms", 12.5),
          READS("stencil_2d 0.5s", "(\\S+)$", "s", 0.5),
          READS("stencil-2d 0.5s", "(\\S+)$", "s", 0.5),
          READS("heat.3d 5h", "(\\S+)$", "h", 5),
          READS("mesh10m 2.5s", "(\\S+)$", "s", 2.5),
          READS("size 1M 2.5 s", "(\\S+) s$", "s", 2.5),
          FAILS("size 1m 2.5 s", "(\\S+) s$", "s", "ambiguous"),
          READS("llama_125m 2.5 s", "(\\S+) s", "s", 2.5),
          READS("fft3d 1m 3.00s", "([\\d.]+)s", "s", 63),
          READS("fft3d 0:01:05", "(\\S+)$", "s", 65),
          READS("fft3d 02:03", "(\\d+)$", "s", 123),
          READS("FFT 3d 1.5 s", "FFT 3d (\\S+)", "s", 1.5),
          READS("FFT 3d 1.5 s", "FFT \\S+ (\\S+)", "s", 1.5),
          FAILS("FFT 3d 1.5 s", "(\\S+) s", "s", "ambiguous"),
          READS("FFT 3d 0:01:05", "3d (\\S+)", "s", 65),
          READS("calls 100 min 0.12 s max 0.35 s", "calls \\d+ min (\\S+) s", "s", 0.12),
          READS("calls 100 min 0.12 s max 0.35 s", "(\\S+) s", "s", 0.12),
          READS("calls 100 min 0.12 s max 0.35 s", "calls (\\d+)", NULL, 100),
          READS("calls 100 min 0.12 s", "min (\\S+)", "s", 0.12),
          FAILS("calls 100 min 0.12 s", "(\\S+) s", "s", "ambiguous"),
          READS("rank 3 min 1.5s max 3.5s", "min (\\S+)", "s", 1.5),
          READS("rank 3 min 1.5s max 3.5s", "([\\d.]+)s", "s", 1.5),
          READS("rank 3 min 1.5s max 3.5s", "rank (\\d+)", NULL, 3),
          READS("n=20 min 12 ms avg 14 ms", "min (\\S+) ms", "ms", 12),
          READS("n=20 min 12 ms", "(\\S+) ms", "ms", 12),
          FAILS("halo 20 min 12 s max 14 s", "(\\S+) s", "s", "ambiguous"),
          READS("avg 1 min 5 s max 2 min 3 s", "avg (.+) max", "s", 65),
          READS("total 2 min 5.5 s", "(\\S+) s", "s", 125.5),
          FAILS("time 2 min 5.5 s", "min (\\S+) s", "s", "ambiguous"),
          FAILS("total 2 minutes 5.5 seconds", "minutes (\\S+)", "s", "ambiguous"),
          READS("dx 10m 2.5s", "dx 10m (\\S+)", "s", 2.5),
          READS("dx 10m 2.5s", "dx \\S+ (\\S+)", "s", 2.5),
          FAILS("dx 10m 2.5s", "([\\d.]+)s", "s", "ambiguous"),
          FAILS("model 7m 95.5s", "([\\d.]+)s", "s", "ambiguous"),
          READS("real 1m5.3s", "real \\d+m([\\d.]+)s", "s", 65.3),
          READS("PWSCF : 1m 3.00s WALL", "(?:\\d+m )?([\\d.]+)s WALL", "s", 63),
          READS("PWSCF : 2h 5m CPU 2h 6m WALL", "(\\S+) WALL", "min", 126),
          READS("step 12: 1m 3.00s", "([\\d.]+)s", "s", 63),
          READS("4,1m5s", "(\\d+)s", "s", 65),
          READS("took 1h5s", "(\\d+)s", "s", 3605),
          FAILS("took 1h 5s", "(\\d+)s", "s", "ambiguous"),
          READS("took 1h 5s", "took (.+)", "s", 3605),
          READS("lat 12 ms 340 us", "lat (\\d+)", "us", 12000),
          FAILS("lat 12ms 340us", "\\d+ms (\\d+)", "us", "ambiguous"),
          READS("time 1.5 s 3 d", "time (\\S+)", "s", 1.5),
          READS("time 5 min 2 max 9", "min (\\S+)", "s", 2),
          READS("time 2 h 3 w", "time (\\S+ h)", "h", 2),
          READS("time 2 s 3 min 1 s", "time (\\S+)", "s", 2),
          READS("n 64 m 32 s 4", "m (\\d+) s", NULL, 32),
          READS("w 640 h 480 m 3", "h (\\d+)", NULL, 480),
          READS("rank 0:12.5", "([\\d.]+)$", "s", 12.5),
          READS("rank 3:05.2", "rank \\d+:(\\S+)", "s", 5.2),
          FAILS("rank 3:05.2", "([\\d.]+)$", "s", "ambiguous"),
          READS("rank 3:1:05.2", "rank \\d+:(\\S+)", "s", 65.2),
          READS("node1:05.2", "([\\d.]+)$", "s", 5.2),
          READS("node-1:05.2", "([\\d.]+)$", "s", 5.2),
          READS("node1:01:05", ":(\\S+)", "s", 65),
          READS("phase 2:05.2", "phase 2:(\\S+)", "s", 5.2),
          FAILS("phase 2:05.2", "phase \\d:(\\S+)", "s", "ambiguous"),
          READS("12:30:45 min 1.5 s", "min (\\S+)", "s", 1.5),
          READS("12:30:45 min 1.5 s max 2 s", "(\\S+) s", "s", 1.5),
          READS("12:30:45 1m 3.0s", "([\\d.]+)s", "s", 63),
          READS("12:30:45: 1.5 s", "(\\S+) s", "s", 1.5),
          FAILS("12:30:1.5", "([\\d.]+)$", "s", "ambiguous"),
          FAILS("12:30:45:12.5", "([\\d.]+)$", "s", "ambiguous"),
          READS("2024-01-15 12:30:45 0:01:05", "(\\d+)$", "s", 65),
          READS("2024-01-15T12:30:45Z 1.5s", "(\\S+)$", "s", 1.5));
}

static void a_unit_may_stand_further_off(void **state)
{
    CHECK(READS("Maximum memory used (kb):  123456.", ":\\s+(\\S+)", "GB", 0.123456),
          READS("domain 1: 1.23456 elapsed seconds", "(\\S+) elapsed", "ms", 1234.56),
          READS("took 1500 micro seconds", "took (\\S+)", "s", 0.0015),
          READS("took 1500 milli-seconds", "took (\\S+)", "s", 1.5),
          READS("memory (min/avg/max) = 3.2 | 3.3 | 3.4 Mbytes", "= (\\S+)", "GB", 0.0032),
          READS("memory (min/avg/max) = 3.2 | 3.3 | 3.4 Mbytes", "\\| (\\S+)", "GB", 0.0033),
          READS("min avg max: 1.2 1.3 1.4 ms", ": (\\S+)", "s", 0.0012),
          FAILS("memory = 3.2 | 3.3 | 3.4 Mbytes", "= (\\S+)", "GB", "ambiguous"),
          READS("memory = 3.2 | 3.3 | 3.4 Mbytes", "= (\\S+)", "MB", 3.2),
          READS("memory = 3.2 | 3.3 | 3.4 Mbytes", "= (\\S+).* (?<unit>\\w+)", "GB", 0.0032),
          FAILS("times 1.2, 1.3, 1.4 ms", "times ([\\d.]+)", "s", "ambiguous"),
          READS("fft | 1.5 | 20 MB", "\\| (\\S+)", "s", 1.5),
          READS("fft | 1.5 | ms |", "\\| (\\S+)", "s", 0.0015),
          READS("1.21,msec,task-clock,1205050", "^([\\d.]+),", "s", 0.00121),
          READS("1.21,msec,task-clock,1205050", "([\\d.]+),msec", NULL, 1.21),
          READS("avg,1.5,min,1.2", "avg,([\\d.]+)", "s", 1.5),
          FAILS("total,1.5,ms,12", "total,([\\d.]+)", "s", "ambiguous"),
          READS("took 1.5, seconds later", "took ([\\d.]+)", "ms", 1.5));
}
/* clang-format on */

#define METRIC(keys) "'metrics': {'t': {" keys "}}"

static void a_line_without_a_number_is_not_passed_over(void **state)
{
    (void)state;
    static const char digits[] = METRIC("'pattern': 't ([0-9.]+)'");
    assert_reads(digits, "t 5.0\nt ****\n", "", "'****' is not a number");
    assert_reads(digits, "t 5.0\nt NaN\n", "", "'NaN' is not a number");
    assert_reads(digits, "t 5.0\nt -inf\n", "", "'-inf' is not a number");
    assert_reads(digits, "t 5.0\nt -3.0\n", "t=-3", NULL);
    assert_reads(digits, "t ****\nt 5.0\n", "t=5", NULL);
    assert_reads(digits, "t 5.0\n**** the last ****\nt info\n", "t=5", NULL);
    assert_reads(METRIC("'pattern': 't ([0-9.]+)', 'take': 'sum'"), "t 1\nt nan\nt 2\n", "",
                 "'nan'");
    assert_reads(METRIC("'pattern': '([0-9.]+) s'"), "5 s\n*** stopping\n", "t=5", NULL);
    assert_reads(METRIC("'pattern': 'Time\\s+([0-9.]+)'"), "Time 5\nTime\n*****\n", "t=5", NULL);
    assert_reads(METRIC("'pattern': 'Time.*?([0-9.]+)'"), "Time (inf norm) 5\n", "t=5", NULL);
    assert_reads(METRIC("'pattern': 'of (?<name>\\w+) (?<value>[0-9.]+)'"),
                 "of a 1\nof b 2\nof b ***\n", "t.a=1", "t.b: '***'");
}

static void a_quantity_counts_once_however_often_it_matches(void **state)
{
    (void)state;
    assert_reads(METRIC("'pattern': '(\\d+)', 'take': 'sum', 'unit': 's'"), "1m15s\n0:01:05\n2.5\n",
                 "t=142.5", NULL);
}

static void families_and_documents_are_converted_too(void **state)
{
    (void)state;
    assert_reads(METRIC("'pattern': '(?<name>\\w+) (?<value>\\S+)', 'unit': 's'"),
                 "fft 1m5s\nhalo 950 ms\nio_ms 20\n", "t.fft=65 t.halo=0.95 t.io_ms=0.02", NULL);
    assert_reads(METRIC("'pattern': '(?<wall>\\S+) ms (?<memory>\\S+) MB'"), "12 ms 20 MB\n",
                 "t.wall=12 t.memory=20", NULL);
    assert_reads(METRIC("'path': 'a.wall', 'unit': 's'"), "{\"a\": {\"wall\": \"1m5s\"}}", "t=65",
                 NULL);
    assert_reads(METRIC("'path': 'a.wall_ms', 'unit': 's'"), "{\"a\": {\"wall_ms\": 20}}", "t=0.02",
                 NULL);
}

static void what_another_group_has_captured_is_no_part(void **state)
{
    (void)state;
    assert_reads(METRIC("'pattern': '(?<name>\\w+) (?<value>\\S+)', 'unit': 's'"),
                 "fft3d 1.5 s\n2d 3h\n10m 2.5s\nio 1m 3.00s\n",
                 "t.fft3d=1.5 t.2d=10800 t.10m=2.5 t.io=63", NULL);
    assert_reads(METRIC("'pattern': '(?<name>\\d+):(?<value>\\S+)', 'unit': 's'"),
                 "3:05.2\n4:01:05\n", "t.3=5.2 t.4=65", NULL);
    assert_reads(METRIC("'pattern': '(?<cpu>\\S+) (?<wall>\\S+)', 'unit': 's'"), "2m 30s\n",
                 "t.cpu=120 t.wall=30", NULL);
    assert_reads(METRIC("'pattern': '(?<name>.+) (?<value>\\S+)', 'unit': 's'"),
                 "FFT 3d 1.5s\nio 1m 3.00s\n", "t.FFT 3d=1.5", "ambiguous");
}

static void any_key_of_a_path_may_name_the_unit(void **state)
{
    (void)state;
    static const char report[] =
        "{\"us\": [{\"clat_ns\": {\"mean\": 1500, \"p\": {\"99.0\": 2000}, "
        "\"max_ms\": 3}}], \"ns\": {\"t\": 4}}";
    assert_reads(METRIC("'path': 'us[0].clat_ns.mean', 'unit': 'us'"), report, "t=1.5", NULL);
    assert_reads(METRIC("'path': 'us[0].clat_ns.p.99.0', 'unit': 'us'"), report, "t=2", NULL);
    assert_reads(METRIC("'path': 'us[0].*.mean', 'unit': 'us'"), report, "t.clat_ns=1.5", NULL);
    assert_reads(METRIC("'path': 'us[0].clat_ns.*', 'unit': 'us'"), report,
                 "t.mean=1.5 t.max_ms=3000", NULL);
    assert_reads(METRIC("'path': 'ns.t', 'unit': 's'"), report, "t=4", NULL);
}

static void a_rate_is_told_from_the_next_key(void **state)
{
    (void)state;
    assert_true(attempt("copy 10 GB/s", "copy (\\S+)", NULL).quantity.is_rate);
    assert_true(attempt("time 10 ns/day", TIME, NULL).quantity.is_rate);
    assert_true(attempt("Copy (MB/s): 10", LAST, NULL).quantity.is_rate);
    assert_false(attempt("time 1.5 steps/s 20", TIME, NULL).quantity.is_rate);
    assert_false(attempt("time 1.5 s/step", TIME, NULL).quantity.is_rate);
}

static void a_conversion_is_exact_and_noted(void **state)
{
    (void)state;
    assert_true(attempt("=1.1 s", DIGITS, "ms").quantity.value == 1100);
    assert_true(attempt("=950 ms", DIGITS, "s").quantity.value == 0.95);
    assert_true(attempt("=1m51.126s", DIGITS, "s").quantity.value == 111.126);
    assert_true(attempt("=950 ms", DIGITS, "s").quantity.is_converted);
    assert_true(attempt("=-3", "(\\d)", NULL).quantity.is_converted);
    assert_false(attempt("=-1.5e3 s", DIGITS "|=(\\S+)", "s").quantity.is_converted);
    assert_false(attempt("=950 ms", "(\\d+) ms", NULL).quantity.is_converted);
    assert_false(attempt("=0m1.5s", "([0-9.]+)s", "s").quantity.is_converted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numerals_are_read_whole),
        cmocka_unit_test(a_minus_is_told_from_a_hyphen),
        cmocka_unit_test(digit_groups_are_told_from_columns),
        cmocka_unit_test(durations_are_read_in_every_spelling),
        cmocka_unit_test(units_are_converted),
        cmocka_unit_test(without_a_unit_it_is_the_patterns_or_the_base),
        cmocka_unit_test(the_next_key_is_no_unit),
        cmocka_unit_test(a_label_may_name_the_unit),
        cmocka_unit_test(a_label_is_no_part_of_a_duration),
        cmocka_unit_test(a_unit_may_stand_further_off),
        cmocka_unit_test(what_another_group_has_captured_is_no_part),
        cmocka_unit_test(any_key_of_a_path_may_name_the_unit),
        cmocka_unit_test(a_line_without_a_number_is_not_passed_over),
        cmocka_unit_test(a_quantity_counts_once_however_often_it_matches),
        cmocka_unit_test(families_and_documents_are_converted_too),
        cmocka_unit_test(a_rate_is_told_from_the_next_key),
        cmocka_unit_test(a_second_time_is_no_part_of_the_first),
        cmocka_unit_test(a_temperature_is_in_kelvin),
        cmocka_unit_test(a_minus_that_the_pattern_requires_is_left_out),
        cmocka_unit_test(a_point_or_equal_numbers_show_columns),
        cmocka_unit_test(a_rate_of_bytes_may_lack_its_b),
        cmocka_unit_test(the_base_unit_is_named),
        cmocka_unit_test(a_conversion_is_exact_and_noted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
