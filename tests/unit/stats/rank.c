/* The coverage of the intervals: computed, not simulated. Whatever the distribution, the number
 * of values below its median is binomial. */
#include "vectors.h"

#include "stats/stopping.h"
#include "stats/summary.h"

#include <stdio.h>

/* Turns the distribution of heads in n - 1 tosses into that in n. */
static void toss(double *chance, size_t n)
{
    for (size_t heads = n; heads > 0; heads--)
        chance[heads] = (chance[heads] + chance[heads - 1]) / 2;
    chance[0] /= 2;
}

static double coverage(const double *chance, size_t n, size_t rank)
{
    double sum = 0;
    for (size_t heads = rank; heads + rank <= n; heads++)
        sum += chance[heads];
    return sum;
}

static void fixed_rank_is_the_largest_that_covers(void **state)
{
    (void)state;
    enum { LARGEST = 3000 };
    double chance[LARGEST + 1] = {1};
    assert_int_equal(rank_fixed(0), 0);
    for (size_t n = 1; n <= LARGEST; n++) {
        toss(chance, n);
        assert_true(coverage(chance, n, rank_fixed(n)) >= STATS_CONFIDENCE);
        assert_true(coverage(chance, n, rank_fixed(n) + 1) < STATS_CONFIDENCE);
    }
}

static void fixed_coverage_matches_the_vectors(void **state)
{
    (void)state;
    AUTO_JSON json_object *vectors = vectors_load("samples");
    for (size_t i = 0; i < list_length(vectors); i++) {
        json_object *interval = field(list_item(vectors, i), "median_ci");
        size_t n = sample_of(list_item(vectors, i), "values").n;
        double chance[MOST_VALUES + 1] = {1};
        for (size_t tosses = 1; tosses <= n; tosses++)
            toss(chance, tosses);
        if (interval)
            assert_close(coverage(chance, n, rank_fixed(n)), field_number(interval, "coverage"));
    }
}

static void looks_match_the_vectors(void **state)
{
    (void)state;
    AUTO_JSON json_object *looks = vectors_load("looks");
    struct look look = {0};
    for (size_t i = 0; i < list_length(field(looks, "n")); i++) {
        look = look_ahead(look.n);
        assert_close((double)look.n, number_at(field(looks, "n"), i));
        assert_close((double)look.rank, number_at(field(looks, "k"), i));
    }
    assert_int_equal(look.n, STOPPING_LAST_LOOK);
    assert_int_equal(look_ahead(look.n).n, 0);
}

/* At each look, the counts for which its interval misses are taken out of the distribution. */
static void all_looks_cover_at_once(void **state)
{
    (void)state;
    double chance[STOPPING_LAST_LOOK + 1] = {1};
    for (size_t n = 1; n <= STOPPING_LAST_LOOK; n++) {
        toss(chance, n);
        struct look look = look_passed(n);
        for (size_t heads = 0; look.n == n && heads < look.rank; heads++)
            chance[heads] = chance[n - heads] = 0;
    }
    double miss = 1 - coverage(chance, STOPPING_LAST_LOOK, 0);
    printf("chance that any look misses the median: %.3f%%\n", 100 * miss);
    assert_true(miss <= 1 - STATS_CONFIDENCE);
    AUTO_JSON json_object *looks = vectors_load("looks");
    assert_close(miss, field_number(looks, "miss_probability"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixed_rank_is_the_largest_that_covers),
        cmocka_unit_test(fixed_coverage_matches_the_vectors),
        cmocka_unit_test(looks_match_the_vectors),
        cmocka_unit_test(all_looks_cover_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
