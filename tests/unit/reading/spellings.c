/* Random quantities, in many spellings and contexts, captured in whole or in part: each is read
 * rightly or refused. The expected values come from tables of this file's own. */
#include "quantities.h"

enum { TRIALS = 60000 };

static uint64_t seed = 20240229;

static unsigned below(size_t limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((seed >> 33) % limit);
}
#define ANY(array) (array)[below(COUNT_OF(array))]
#define ONE_OF(...) ANY(((const char *[]){__VA_ARGS__}))

struct spelling {
    const char *name;
    double scale;
};

/* clang-format off */
static const struct spelling times[] = {
    {"s", 1}, {"sec", 1}, {"seconds", 1}, {"ms", 1e-3}, {"msec", 1e-3}, {"milliseconds", 1e-3}, {"us", 1e-6},
    {"\u00b5s", 1e-6}, {"usec", 1e-6}, {"ns", 1e-9}, {"nanoseconds", 1e-9}, {"min", 60}, {"minutes", 60},
    {"hr", 3600}, {"hours", 3600}};
static const struct spelling bandwidths[] = {
    {"B/s", 1}, {"kB/s", 1e3}, {"MB/s", 1e6}, {"GB/sec", 1e9}, {"MiB/s", 1048576}, {"GiB/s", 1073741824},
    {"MBytes/sec", 1e6}, {"GB per second", 1e9}, {"MB/min", 1e6 / 60}};
static const struct spelling speeds[] = {
    {"FLOPS", 1}, {"MFLOPS", 1e6}, {"Gflop/s", 1e9}, {"GFLOP/s", 1e9}, {"gflops", 1e9}, {"TFlops", 1e12}};
static const struct spelling sizes[] = {
    {"bytes", 1}, {"kB", 1e3}, {"KiB", 1024}, {"MB", 1e6}, {"Mbytes", 1e6}, {"GiB", 1073741824}};
static const struct spelling energies[] = {{"mJ", 1e-3}, {"kJ", 1e3}, {"joules", 1}, {"kWh", 3.6e6}};
static const struct spelling counts[] = {{"cells", 1}, {"kcells", 1e3}, {"Mcells", 1e6}, {"million cells", 1e6}};

#define KIND(spellings, label) {spellings, COUNT_OF(spellings), label}
static const struct kind {
    const struct spelling *spellings;
    size_t count;
    const char *label;
} kinds[] = {KIND(times, "time"), KIND(times, "solve"), KIND(bandwidths, "copy"), KIND(speeds, "rate"),
             KIND(sizes, "memory"), KIND(energies, "energy"), KIND(counts, "mesh")};
/* clang-format on */

static double print_grouped(struct text *text)
{
    const char *separator = ONE_OF(",", "'", "_", "\u202f", " ");
    double value = 1 + below(999);
    text_printf(text, "%.0f", value);
    for (unsigned groups = 1 + below(3); groups--;) {
        unsigned group = below(1000);
        text_printf(text, "%s%03u", separator, group);
        value = value * 1000 + group;
    }
    /* With a point, plain blanks would part columns. */
    if (below(2) || *separator == ' ')
        return value;
    text_append(text, ".25");
    return value + 0.25;
}

static double print_number(struct text *text)
{
    unsigned whole = below(below(2) ? 10 : 5000);
    unsigned fraction = below(1000);
    int exponent = (int)below(19) - 9;
    switch (below(5)) {
    case 0:
        text_printf(text, "%u", whole);
        return whole;
    case 1:
        text_printf(text, "%u.%03u%s%+03d", whole % 10, fraction, ONE_OF("e", "E", "D"), exponent);
        return (whole % 10 + fraction / 1000.0) * pow(10, exponent);
    case 2:
        return print_grouped(text);
    default:
        text_printf(text, "%u.%03u", whole, fraction);
        return whole + fraction / 1000.0;
    }
}

static double print_duration(struct text *text)
{
    unsigned days = 1 + below(9);
    unsigned hours = below(24);
    unsigned minutes = below(60);
    unsigned seconds = below(60);
    double fine = seconds + below(100) / 100.0;
    double clock = hours * 3600 + minutes * 60 + seconds;
    switch (below(11)) {
    case 0:
        text_printf(text, "%um%.3fs", minutes, fine);
        return minutes * 60 + fine;
    case 1:
        text_printf(text, "%um%5.2fs", minutes, fine);
        return minutes * 60 + fine;
    case 2:
        text_printf(text, "%uh%2um", hours, minutes);
        return clock - seconds;
    case 3:
        text_printf(text, "%ud %uh", days, hours);
        return days * 86400 + hours * 3600;
    case 4:
        text_printf(text, "%u:%02u:%02u", hours, minutes, seconds);
        return clock;
    case 5:
        text_printf(text, "%u:%05.2f", minutes, fine);
        return minutes * 60 + fine;
    case 6:
        text_printf(text, "%u%s%02u:%02u:%02u", days, ONE_OF("-", " day, ", " days, ", "d "), hours,
                    minutes, seconds);
        return days * 86400 + clock;
    case 7:
        text_printf(text, "%u %s%s%u %s", minutes, ONE_OF("min", "minutes"),
                    ONE_OF(" ", ", ", " and "), seconds, ONE_OF("s", "sec", "seconds"));
        return minutes * 60 + seconds;
    case 8:
        text_printf(text, "PT%uH%uM%.2fS", hours, minutes, fine);
        return hours * 3600 + minutes * 60 + fine;
    case 9:
        text_printf(text, "%uh %um %us", hours, minutes, seconds);
        return clock;
    default:
        text_printf(text, "%us %ums", seconds, minutes * 16);
        return seconds + minutes * 0.016;
    }
}

/* A line with one quantity in it. */
struct line {
    struct text text;
    size_t label, start, end;
    double value; /* in the base unit */
    const struct kind *kind;
};

/* Words and numbers before a time that look like the larger part of a duration. */
static void print_lookalike(struct text *text)
{
    unsigned number = 1 + below(below(2) ? 9 : 200);
    switch (below(5)) {
    case 0:
        text_printf(text, "%s%u%s ", ONE_OF("fft", "stencil_", "conv-", "heat."), number,
                    ONE_OF("d", "h", "m", "s", "w"));
        break;
    case 1:
        text_printf(text, "%s%u min ", ONE_OF("calls ", "rank ", "n=", "iters: ", "12:30:"),
                    number);
        break;
    case 2:
        text_printf(text, "%s %u%s ", ONE_OF("dx", "depth", "size"), number, ONE_OF("m", "M"));
        break;
    case 3:
        text_printf(text, "%s%u:", ONE_OF("rank ", "node", "node-"), number);
        break;
    default:
        text_printf(text, "%s%02u:%02u ", ONE_OF("", "2024-01-15 12:"), below(24), below(60));
    }
}

static struct line print_line(void)
{
    struct line line = {.kind = &ANY(kinds)};
    struct text *text = &line.text;
    struct spelling unit = line.kind->spellings[below(line.kind->count)];
    bool is_duration = line.kind->spellings == times && below(2);
    bool is_labelled = !is_duration && !below(5) && !strchr(unit.name, ' ');
    text_printf(text, "%s%s",
                ONE_OF("", "  ", "[0] ", "step 12 ", "rank 3: ", "x86_64 ", "setup 2.5 s, ",
                       "12:30:45 ", "a 1\n"),
                line.kind->label);
    if (is_labelled)
        text_printf(text, below(2) ? " (%s)" : " [%s]", unit.name);
    text_append(text, ONE_OF(" ", ": ", " = ", "=", ":\t", "      ", " | ", " ..... "));
    line.label = text->length;
    if (line.kind->spellings == times && !is_labelled && !below(4))
        print_lookalike(text);
    line.start = text->length;
    bool is_negative = !below(8);
    text_append(text, is_negative ? ONE_OF("-", "\u2212") : "");
    line.value = (is_negative ? -1 : 1) *
                 (is_duration ? print_duration(text) : print_number(text) * unit.scale);
    if (!is_duration && !is_labelled)
        text_printf(text, "%s%s", strchr(unit.name, ' ') ? " " : ONE_OF("", " ", " "), unit.name);
    line.end = text->length;
    /* The 5 of "5 min 2 max 9" is no time. */
    if (!is_labelled && !string_equals(unit.name, "min") && !below(8))
        text_append(text, ONE_OF(" 3d", " 3 w", " 2 max 9"));
    text_append(text,
                ONE_OF("", "\n", "\r\n5 s", ".", ", ok", " WALL", " on 4 procs", " (85%)", "; next",
                       " | 7", "   20 MB", " iterations 20", " residual=1e-9", " max 9 s"));
    return line;
}

/* All of it, or some digits anywhere in it. The pattern may spell the label, and knows nothing
 * else. */
static char *pattern_for(const struct line *line)
{
    const char *text = line->text.data;
    size_t from = line->start;
    size_t to = line->end;
    if (below(4)) {
        do
            from = line->start + below(line->end - line->start);
        while (text[from] < '0' || text[from] > '9');
        to = from + 1 + below(strspn(text + from, "0123456789."));
    }
    if (from == line->start && below(2))
        return xformat("(?s)\\A.{%zu}\\Q%.*s\\E(.{%zu})", line->label, (int)(from - line->label),
                       text + line->label, to - from);
    return xformat("(?s)\\A.{%zu}(.{%zu})", from, to - from);
}

static void each_is_read_rightly_or_refused(void **state)
{
    (void)state;
    int read = 0;
    int misread = 0;
    for (int trial = 0; trial < TRIALS && misread < 20; trial++) {
        struct line line = print_line();
        AUTO_FREE char *pattern = pattern_for(&line);
        struct spelling unit =
            below(4) ? line.kind->spellings[below(line.kind->count)] : (struct spelling){NULL, 1};
        struct attempt got = attempt(line.text.data, pattern, unit.name);
        assert_true(got.has_matched);
        read += got.is_read;
        if (got.is_read && !is_close(got.quantity.value, line.value / unit.scale)) {
            print_error("'%s' with %s in %s gave %.12g, not %.12g\n", line.text.data, pattern,
                        unit.name ? unit.name : "no unit", got.quantity.value,
                        line.value / unit.scale);
            misread++;
        }
        text_free(&line.text);
    }
    assert_int_equal(misread, 0);
    print_message("%d of %d were read\n", read, TRIALS);
    assert_in_range(read, TRIALS * 9 / 10, TRIALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_is_read_rightly_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
