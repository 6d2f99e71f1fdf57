/* Locks rest on outlines, which may take in too much but never too little. */
#include "unit.h"

#include "campaign/text.h"
#include "core/syntax/wildcard.h"

static uint64_t random_state = 1;

static size_t random_below(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(random_state >> 33) % limit;
}

static char *random_path(const char *const *pieces, size_t count)
{
    struct text path = {0};
    for (int part = 0; part < 2; part++) {
        text_append_char(&path, '/');
        for (size_t length = 1 + random_below(3); length; length--)
            text_append(&path, pieces[random_below(count)]);
    }
    return text_take(&path);
}

static void outlines_take_in_whatever_their_wildcards_match(void **state)
{
    (void)state;
    static const char *const pieces[] = {"a", "b", "[a]", "*", "*", "*", "?", "[ab]", "\\a"};
    int shared = 0;
    for (int trial = 0; trial < 50000; trial++) {
        AUTO_FREE char *path = random_path(pieces, 3);
        AUTO_FREE char *first = random_path(pieces, COUNT_OF(pieces));
        AUTO_FREE char *second = random_path(pieces, COUNT_OF(pieces));
        if (!wildcard_matches(first, path))
            continue;
        AUTO_FREE char *one = wildcard_outline(first);
        AUTO_FREE char *other = wildcard_outline(second);
        AUTO_FREE char *merged = outlines_merge(one, other);
        AUTO_FREE char *reversed = outlines_merge(other, one);
        assert_true(outlines_overlap(one, path) && outlines_overlap(path, one));
        assert_true(outlines_overlap(merged, path) && outlines_overlap(reversed, path));
        if (!wildcard_matches(second, path))
            continue;
        assert_true(outlines_overlap(one, other));
        shared++;
    }
    assert_true(shared > 100);
}

static void outlines_keep_apart_what_cannot_meet(void **state)
{
    (void)state;
    assert_false(outlines_overlap("/d/out_1_*.txt", "/d/out_2_*.txt"));
    assert_false(outlines_overlap("/d/*.txt", "/d/*.log"));
    assert_false(outlines_overlap("/d/*.txt", "/d/sub/r.txt"));
    assert_false(outlines_overlap("/d/r", "/d/r2"));
    AUTO_FREE char *merged = outlines_merge("/d/out_1_*.txt", "/d/out_22_*.txt");
    assert_string_equal(merged, "/d/out_*.txt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outlines_take_in_whatever_their_wildcards_match),
        cmocka_unit_test(outlines_keep_apart_what_cannot_meet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
