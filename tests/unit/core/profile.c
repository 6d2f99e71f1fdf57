#include "unit.h"

#include "core/profile/digest.h"
#include "core/profile/merge.h"
#include "core/profile/settings.h"

#include <string.h>

#define assert_near(value, expected) assert_float_equal(value, expected, 1e-5)

static struct arena arena;

/* With single quotes for double ones. */
static const struct profile_settings *parse(const char *text)
{
    char *json = arena_text(&arena, text);
    for (char *at = json; (at = strchr(at, '\''));)
        *at = '"';
    struct error err;
    struct profile_settings *settings = arena_new(&arena, struct profile_settings);
    assert_int_equal(record_parse(profile_settings, settings, json, &arena, &err), 0);
    return settings;
}

#define DUMP(name, value) ((char *)arena_keep(&arena, record_dump(name, value)))

/* A rank's seconds in main > solve, main > halo, and main > halo > MPI_Wait > memcpy. */
struct rank {
    double solve, halo, copying;
};

static struct run_digest run_of(const struct rank *ranks, int profiled, int launched)
{
    struct digest *digest = digest_create(&arena, parse("{}"));
    for (int i = 0; i < profiled; i++) {
        AUTO_RECORDING struct recording recording = BLANK(recording);
        size_t stack[] = {recording_frame(&recording, "memcpy", "/lib/libc.so.6"),
                          recording_frame(&recording, "MPI_Wait", "libmpi.so.40"),
                          recording_frame(&recording, "halo", "app"),
                          recording_frame(&recording, "main", "app")};
        stacks_add(&recording.stacks, stack, 4, ranks[i].copying);
        stacks_add(&recording.stacks, stack + 2, 2, ranks[i].halo);
        stack[2] = recording_frame(&recording, "solve", "app");
        stacks_add(&recording.stacks, stack + 2, 2, ranks[i].solve);
        recording.place.rank = i;
        digest_add(digest, &recording);
    }
    return digest_finish(digest, TOOL_PERF, launched);
}

/* `ranks` holds those of each run in turn. */
static struct profile_functions *merged(const struct rank *ranks, int runs, int profiled,
                                        int launched)
{
    struct run_profile_list list = {0};
    for (int i = 0; i < runs; i++, ranks += profiled)
        *APPEND(&arena, &list) = *run_of(ranks, profiled, launched).profile;
    struct profile_functions *profile = arena_new(&arena, struct profile_functions);
    profile_merge(&arena, list, profile);
    return profile;
}

/* The item at that position, which must have that name. */
#define ITEM(list, position, expected)                                                             \
    (assert_string_equal((list).items[position].code.name, expected), &(list).items[position])

static void categories_follow_modules_names_and_settings(void **state)
{
    (void)state;
    const struct profile_settings *settings =
        parse("{'categories': {'fft': ['/opt/libfftw3*.so']}, 'libraries': ['libblas.so.3']}");
    static const char *const cases[][3] = {
        {"solve", "app", "program"},
        {"f", "libmpfr.so.6", "program"},
        {"f", "mca_btl_vader.so", "MPI"},
        {"MPIDI_progress", "app", "MPI"},
        {"f", "libgomp.so.1.0.0", "OpenMP"},
        {"sin", "libm-2.28.so", "math"},
        {"_int_malloc", "libc.so.6", "memory"},
        {"__libc_write", "libc.so.6", "I/O"},
        {"start_thread", "libc.so.6", "system"},
        {"kvm_clock_read", "[kernel.kallsyms]", "system"},
        {"f", "libfftw3f.so.3.6", "fft"},
        {"dgemm", "libblas.so.3.11.0", "program"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(category_of(settings, cases[i][0], cases[i][1]), cases[i][2]);
}

static void ranks_are_chosen(void **state)
{
    (void)state;
    /* Of six ranks, three to a node. */
    static const char *const cases[][2] = {
        {"{}", "111111"},
        {"{'ranks': ['first']}", "100000"},
        {"{'ranks': ['Per-Node']}", "100100"},
        {"{'ranks': ['1, 3-4', '9']}", "010110"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct profile_settings *settings = parse(cases[i][0]);
        for (long rank = 0; rank < 6; rank++)
            assert_int_equal(profile_covers_rank(settings, rank, rank % 3),
                             cases[i][1][rank] == '1');
    }
}

static void spreads_are_over_runs_and_over_ranks(void **state)
{
    (void)state;
    static const struct rank ranks[] = {{4, 0, 3}, {6, 0, 1}, {5, 0, 3},
                                        {7, 0, 1}, {8, 6, 3}, {10, 0, 1}};
    struct profile_functions *entry = merged(ranks, 3, 2, 2);
    const struct profile_cost *solve = ITEM(entry->functions, 0, "solve");
    assert_string_equal(DUMP(over_runs, &solve->seconds), "{\"median\":6,\"min\":5,\"max\":9}");
    assert_string_equal(DUMP(over_ranks, &solve->over_ranks), "{\"min\":5,\"max\":7,\"max_at\":1}");
    /* A function that a run lacks took no time in it. */
    const struct profile_cost *halo = ITEM(entry->functions, 2, "halo");
    assert_string_equal(DUMP(over_runs, &halo->seconds), "{\"median\":0,\"min\":0,\"max\":3}");
    /* What MPI copies is MPI's. */
    assert_near(ITEM(entry->categories, 1, "MPI")->share.median, 0.25);
    assert_int_equal(entry->categories.count, 2);
}

static void filters_keep_the_hottest(void **state)
{
    (void)state;
    static const struct {
        const char *settings;
        size_t kept;
    } cases[] = {
        {"{'filter': {'type': 'all'}}", 3},
        {"{'filter': {'type': 'number', 'value': 1}}", 1},
        {"{'filter': {'type': 'coverage', 'value': 20}}", 2},
        {"{'filter': {'type': 'cumulated_coverage', 'value': 60}}", 1},
        {"{'filter': {'type': 'cumulated_coverage', 'value': 61}}", 2},
        {"{'function_threshold': 0.11}", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct profile_settings *settings = parse(cases[i].settings);
        struct profile_functions *entry = merged(&(struct rank){6, 3, 1}, 1, 1, 1);
        profile_filter(&entry->functions, settings);
        assert_int_equal(entry->functions.count, cases[i].kept);
    }
}

static void a_strong_loss_is_divided_among_what_grew(void **state)
{
    (void)state;
    struct profile_functions *one = merged(&(struct rank){8, 1, 0}, 1, 1, 1);
    struct profile_functions *four = merged(&(struct rank){1.75, 1, 0.25}, 1, 1, 4);
    struct profile_scaling *loss = profile_loss(&arena, one, four, 1);
    assert_near(loss->cpu_efficiency, 0.75);
    assert_near(ITEM(loss->changes.functions, 0, "halo")->loss.share, 0.75);
    assert_near(ITEM(loss->changes.functions, 0, "halo")->loss.efficiency_lost, 0.25);
    assert_near(ITEM(loss->changes.functions, 1, "memcpy")->loss.share, 0.25);
    assert_near(ITEM(loss->changes.functions, 2, "solve")->loss.share, 0);
    assert_near(ITEM(loss->changes.categories, 1, "MPI")->seconds.change, 1);
}

static void in_weak_scaling_a_fixed_cost_is_no_loss(void **state)
{
    (void)state;
    struct profile_functions *one = merged(&(struct rank){8, 1, 0}, 1, 1, 1);
    struct profile_functions *four = merged(&(struct rank){8, 1, 1}, 1, 1, 4);
    struct profile_scaling *loss = profile_loss(&arena, one, four, 4);
    assert_near(loss->cpu_efficiency, 0.9);
    assert_near(ITEM(loss->changes.functions, 0, "memcpy")->loss.share, 1);
}

static void a_difference_puts_a_large_gain_first(void **state)
{
    (void)state;
    struct profile_functions *before = merged(&(struct rank){8, 1, 0}, 1, 1, 1);
    struct profile_functions *after = merged(&(struct rank){3, 2, 0}, 1, 1, 1);
    struct profile_diff *difference = profile_difference(&arena, before, after);
    assert_near(ITEM(difference->changes.functions, 0, "solve")->seconds.change, -5);
    assert_near(difference->changes.total.seconds.change, -4);
}

static void stacks_are_folded_as_means(void **state)
{
    (void)state;
    struct run_stacks_list runs = {0};
    for (int i = 0; i < 2; i++)
        *APPEND(&arena, &runs) = *run_of(&(struct rank){2 + 2 * i, 0, i}, 1, 1).stacks;
    struct profile_stacks stacks = {0};
    AUTO_TEXT struct text lines = {0};
    profile_merge_stacks(&arena, runs, &stacks);
    profile_fold(&stacks, "a;b\n", &lines);
    assert_string_equal(lines.data, "a:b ;main;solve 3000000\n"
                                    "a:b ;main;halo;MPI_Wait;memcpy 500000\n");
}

static void a_digest_of_any_run_fits_the_store(void **state)
{
    (void)state;
    enum { RANKS = 2000 };
    struct digest *digest = digest_create(&arena, parse("{}"));
    for (int rank = 0; rank < RANKS; rank++) {
        AUTO_RECORDING struct recording recording = BLANK(recording);
        AUTO_FREE char *name = xformat("%0300d\"\"\"\"\"\"\"\"", rank);
        recording_add_function(&recording, name, name, 1);
        recording.place.host = name;
        tally_add(&recording.summary, name, 1);
        digest_add(digest, &recording);
    }
    struct run_digest run = digest_finish(digest, TOOL_PERF, RANKS);
    assert_true(strlen(DUMP(run_profile, run.profile)) <= LARGEST_PROFILE);
    assert_true(strlen(DUMP(run_stacks, run.stacks)) <= LARGEST_STACKS);
    assert_near(run.profile->seconds, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(categories_follow_modules_names_and_settings),
        cmocka_unit_test(ranks_are_chosen),
        cmocka_unit_test(spreads_are_over_runs_and_over_ranks),
        cmocka_unit_test(filters_keep_the_hottest),
        cmocka_unit_test(a_strong_loss_is_divided_among_what_grew),
        cmocka_unit_test(in_weak_scaling_a_fixed_cost_is_no_loss),
        cmocka_unit_test(a_difference_puts_a_large_gain_first),
        cmocka_unit_test(stacks_are_folded_as_means),
        cmocka_unit_test(a_digest_of_any_run_fits_the_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
