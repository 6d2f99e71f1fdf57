#include "campaign/table.h"
#include "campaign/text.h"

#include "unit.h"

static void values_stay_in_place_and_in_order(void **state)
{
    (void)state;
    AUTO_TABLE struct counts counts = {0};
    assert_null(TABLE_GET(counts, "0"));
    TABLE_REMOVE(&counts, "0");
    const long long *first = TABLE_PUT(&counts, "0");
    for (int i = 0; i < 1000; i++) {
        AUTO_FREE char *key = xformat("%d", i);
        *TABLE_PUT(&counts, key) += i;
    }
    assert_ptr_equal(TABLE_GET(counts, "0"), first);
    assert_null(TABLE_GET(counts, NULL));
    TABLE_REMOVE(&counts, "0");
    assert_int_equal(TABLE_COUNT(counts), 999);
    long long expected = 1;
    FOR_EACH_KEY (key, counts)
        assert_int_equal(*TABLE_GET(counts, key), expected++);
    assert_int_equal(expected, 1000);
}

static void a_set_tells_what_is_new(void **state)
{
    (void)state;
    AUTO_TABLE struct text_set set = {0};
    assert_true(set_add(&set, ""));
    assert_false(set_add(&set, ""));
}

static void maps_and_lists_keep_copies(void **state)
{
    (void)state;
    AUTO_TABLE struct text_map map = {0};
    AUTO_TABLE struct string_lists lists = {0};
    FOR_EACH_PART (part, "a::b", ":")
        map_set(&map, part, part);
    map_set(&map, "a", map_get(map, "a"));
    map_set(&map, "b", NULL);
    assert_string_equal(map_get(map, "a"), "a");
    assert_null(map_get(map, "b"));
    FOR_EACH_VALUE (text, map)
        strings_add(lists_put(&lists, "keys"), KEY_OF(text));
    AUTO_FREE char *keys = strings_join(TABLE_GET(lists, "keys"), ",");
    assert_string_equal(keys, "a,,b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_stay_in_place_and_in_order),
        cmocka_unit_test(a_set_tells_what_is_new),
        cmocka_unit_test(maps_and_lists_keep_copies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
