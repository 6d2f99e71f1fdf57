#include "unit.h"

#include "campaign/files.h"
#include "reading/nearest.h"
#include "reading/resemblance.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static const char log_text[] = "LAMMPS (29 Sep 2021)\n"
                               "Step Temp E_pair\n"
                               "0 1.44 -6.77\n"
                               "Loop time of 1.25 on 4 procs\n"
                               "Performance: 34560.0 tau/day\n"
                               "Total wall time: 0:00:01\n";

static struct excerpt excerpt_with(const char *bytes, size_t length)
{
    int fd = memfd_create("output", MFD_CLOEXEC);
    assert_int_equal(write_all(fd, bytes, length), 0);
    return (struct excerpt){fd, 0, (int64_t)length};
}

static struct clues clues_for(const char *pattern, const char *output, const char *errors,
                              struct arena *arena)
{
    struct run_evidence evidence = {.output = excerpt_with(output, strlen(output)),
                                    .errors = excerpt_with(errors, strlen(errors))};
    struct misreading misreading = {.metric = &(struct metric_definition){.pattern = pattern},
                                    .source = pattern,
                                    .from = "stdout",
                                    .text = evidence.output,
                                    .cause = ERROR_NOT_FOUND};
    struct clues clues = nearest_lines(&misreading, &evidence, arena);
    close_variable(&evidence.output.fd);
    close_variable(&evidence.errors.fd);
    assert_true(clues.lines.count <= NEAREST_LINES);
    return clues;
}

static void assert_nearest(const char *pattern, const char *output, const char *line)
{
    AUTO_ARENA struct arena arena = {0};
    struct clues clues = clues_for(pattern, output, "", &arena);
    assert_true(clues.lines.count > 0);
    assert_string_equal(clues.lines.items[0], line);
    assert_string_equal(clues.source, "stdout");
}

static void finds_the_line_despite_a_slip(void **state)
{
    (void)state;
    static const char *const patterns[] = {
        "Loop tiem of (\\S+)",         "LOOP TIME of (\\S+)",
        "Loop  time\\tof([0-9.]+)",    "^Looptime (?<value>\\S+)$",
        "(?i)Lop time.*?(\\d+) ranks", "[^]a[:digit:]]{2,3}oop time: (\\S+)",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        assert_nearest(patterns[i], log_text, "Loop time of 1.25 on 4 procs");
    assert_nearest("Perfomance: (\\S+)", log_text, "Performance: 34560.0 tau/day");
    assert_nearest("wall (\\S+)", "a\r\n\033[1mWALL\033[0m=3\r\nb 1\r\n", "WALL=3");
}

static void falls_back_on_the_last_lines_with_a_number(void **state)
{
    (void)state;
    assert_nearest("xyzzy (\\S+)", "start 1\nresult 2\nbye\n", "result 2");
    AUTO_ARENA struct arena arena = {0};
    assert_int_equal(clues_for("xyzzy (\\S+)", "\n \n", "", &arena).lines.count, 0);
}

static void shows_one_of_the_lines_that_differ_only_in_numbers(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    struct clues clues = clues_for("stepp (\\S+)", "step 1\nstep 2\nstep 3\nend\n", "", &arena);
    assert_int_equal(clues.lines.count, 1);
    assert_string_equal(clues.lines.items[0], "step 3");
}

static void looks_at_the_other_stream(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    struct clues clues = clues_for("took (\\S+)", "look 1\n", "note\ntook 2.5\n", &arena);
    assert_true(clues.matches);
    assert_string_equal(clues.source, "stderr");
    assert_string_equal(clues.lines.items[0], "took 2.5");
    clues = clues_for("elapsd (\\S+)", "hello 1\n", "elapsed 2.5\n", &arena);
    assert_false(clues.matches);
    assert_string_equal(clues.source, "stderr");
}

static void quotes_the_part_of_a_long_line_that_matters(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    const char *line = arena_format(&arena, "%0100000d elapsed=2.5 %0100000d", 0, 0);
    const char *quoted = clues_for("elapsd=(\\S+)", line, "", &arena).lines.items[0];
    assert_non_null(strstr(quoted, "elapsed=2.5"));
    assert_true(strlen(quoted) <= 200);
}

static void reads_only_the_ends_of_a_huge_output(void **state)
{
    (void)state;
    const char last[] = "\nelapsed 2.5\n";
    struct excerpt text = excerpt_with("", 0);
    text.length = INT64_C(1) << 40;
    assert_int_equal(pwrite(text.fd, last, strlen(last), text.length - (off_t)strlen(last)),
                     strlen(last));
    struct misreading misreading = {MISREAD_OUTPUT, .source = "Elapsed", .text.fd = -1,
                                    .cause = ERROR_NOT_FOUND};
    AUTO_ARENA struct arena arena = {0};
    struct clues clues =
        nearest_lines(&misreading, &(struct run_evidence){text, .errors.fd = -1}, &arena);
    close_variable(&text.fd);
    assert_string_equal(clues.lines.items[0], "elapsed 2.5");
}

/* The textbook's table, in which a match may start anywhere. */
static int plain_distance(const char *wording, size_t length, const char *line)
{
    int column[LONGEST_WORDING + 1];
    for (size_t i = 0; i <= length; i++)
        column[i] = (int)i;
    int fewest = column[length];
    for (; *line; line++) {
        int diagonal = 0;
        for (size_t i = 1; i <= length; i++) {
            int changed = diagonal + (wording[i - 1] != *line);
            diagonal = column[i];
            column[i] = MIN(changed, MIN(column[i], column[i - 1]) + 1);
        }
        fewest = MIN(fewest, column[length]);
    }
    return fewest;
}

static void counts_edits_as_the_plain_method_does(void **state)
{
    (void)state;
    unsigned seed = 14;
    static struct wordings wordings;
    for (int trial = 0; trial < 500; trial++) {
        char wording[LONGEST_WORDING + 1] = {0};
        char line[100] = {0};
        size_t length = 1 + (size_t)rand_r(&seed) % LONGEST_WORDING;
        for (size_t i = 0; i < sizeof line - 1; i++)
            line[i] = (char)('a' + rand_r(&seed) % 3);
        for (size_t i = 0; i < length; i++)
            wording[i] = (char)('a' + rand_r(&seed) % 3);
        wordings_of_pattern(&wordings, wording);
        assert_int_equal(resemblance(&wordings, line, strlen(line)),
                         MAX((int)length - 2 * plain_distance(wording, length, line), 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_line_despite_a_slip),
        cmocka_unit_test(falls_back_on_the_last_lines_with_a_number),
        cmocka_unit_test(shows_one_of_the_lines_that_differ_only_in_numbers),
        cmocka_unit_test(looks_at_the_other_stream),
        cmocka_unit_test(quotes_the_part_of_a_long_line_that_matters),
        cmocka_unit_test(reads_only_the_ends_of_a_huge_output),
        cmocka_unit_test(counts_edits_as_the_plain_method_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
