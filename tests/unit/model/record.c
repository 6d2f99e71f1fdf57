/* This program defines its own tables, in place of the library's. */
#define MODEL_TABLES
#include "model/codec.h"
#include "model/common.h"

#include "unit.h"

#include <math.h>

enum colour { COLOUR_NONE, COLOUR_RED, COLOUR_BLUE, COLOUR_COUNT };
ENUM_NAMES(colour, COLOUR_COUNT, NULL, "red", "blue");

#define WORDS(F)                                                                                   \
    F(TEXT, line, OPTIONAL)                                                                        \
    F(TEXTS, each, OPTIONAL)
RECORD(words, WORDS, .bare = true);

#define BOX(F)                                                                                     \
    F(INT, id, REQUIRED)                                                                           \
    F(INT, parent, OPTIONAL, "None is -1.", .unset = -1)                                           \
    F(ENUM(colour), colour, NULLABLE)                                                              \
    F(MAYBE, shut, OPTIONAL)                                                                       \
    F(RECORD(estimate), weight, NULLABLE)                                                          \
    F(RECORD(words), label, OPTIONAL, .key = "default")                                            \
    F(MAP(named_number), sides, OPTIONAL)                                                          \
    F(LIST(warning), warnings, OPTIONAL)                                                           \
    F(POINTER(estimate), price, OPTIONAL)                                                          \
    F(INLINE(warning), note, OPTIONAL)                                                             \
    F(JSON, extra, OPTIONAL)                                                                       \
    F(STREAM(estimate), series, OPTIONAL)
RECORD(box, BOX);

static void what_is_decoded_is_encoded_as_it_was(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "{\"id\":0,\"colour\":null,\"weight\":null}",
        "{\"id\":1,\"parent\":0,\"colour\":\"blue\",\"shut\":false,\"weight\":{\"value\":0.1,"
        "\"low\":null,\"high\":2},\"default\":\"a \\\"b\\\"\",\"sides\":{\"x\":1.5,\"y\":null},"
        "\"warnings\":[],\"code\":\"c\",\"message\":\"m\",\"extra\":[1,{\"a\":null}]}",
        "{\"id\":2,\"colour\":null,\"weight\":null,\"default\":[\"a\",\"\"],\"warnings\":[{"
        "\"code\":"
        "\"c\",\"message\":\"m\"}],\"price\":{\"value\":0,\"low\":0,\"high\":0}}",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        AUTO_ARENA struct arena first = {0};
        AUTO_ARENA struct arena second = {0};
        struct box box;
        struct error err;
        assert_int_equal(record_parse(box, &box, texts[i], &first, &err), 0);
        record_keep(box, &box, &second);
        arena_free(&first);
        AUTO_FREE char *dump = record_dump(box, &box);
        assert_string_equal(dump, texts[i]);
    }
}

static void a_fault_is_named_with_its_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{}", "id is missing"},
        {"[]", "box must be an object"},
        {"{\"id\":1.5}", "id must be a whole number"},
        {"{\"id\":4294967296}", "id must be between -2147483648 and 2147483647"},
        {"{\"id\":1,\"shut\":1}", "shut must be true or false"},
        {"{\"id\":1,\"colour\":\"green\"}", "colour must be one of red, blue"},
        {"{\"id\":1,\"sides\":{\"x\":\"1\"}}", "sides.x must be a number"},
        {"{\"id\":1,\"warnings\":[{\"code\":\"c\"}]}", "warnings[0].message is missing"},
        {"{\"id\":1,\"code\":\"c\"}", "message is missing"},
        {"{\"id\":1,\"weight\":{\"value\":1,\"hihg\":2}}",
         "weight.hihg is unknown; did you mean high?"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_ARENA struct arena arena = {0};
        struct box box;
        struct error err;
        AUTO_JSON json_object *json = json_tokener_parse(cases[i][0]);
        assert_int_equal(record_decode_exactly(box, &box, json, &arena, &err), -1);
        assert_string_equal(err.message, cases[i][1]);
    }
}

static bool fill_even(void *context, size_t index, struct arena *arena, void *item)
{
    (void)context, (void)arena;
    ((struct estimate *)item)->value = (double)index;
    return index % 2 == 0;
}

static void a_stream_is_made_while_it_is_written(void **state)
{
    (void)state;
    struct box box = BLANK(box);
    box.series = (struct item_stream){.count = 4, .fill = fill_even};
    AUTO_FREE char *dump = record_dump(box, &box);
    assert_string_equal(
        dump, "{\"id\":0,\"colour\":null,\"weight\":null,\"series\":[{\"value\":0,\"low\":"
              "null,\"high\":null},{\"value\":2,\"low\":null,\"high\":null}]}");
}

static void a_list_grows_from_a_view_and_ends_in_null(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    struct texts list = {.items = (const char *[]){"a"}, .count = 1};
    for (int i = 0; i < 20; i++) {
        *APPEND(&arena, &list) = arena_format(&arena, "%d", i);
        assert_null(list.items[list.count]);
    }
    assert_string_equal(list.items[0], "a");
    assert_ptr_equal(FIND(list, "19"), &list.items[20]);
    assert_null(FIND(list, "20"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_decoded_is_encoded_as_it_was),
        cmocka_unit_test(a_fault_is_named_with_its_place),
        cmocka_unit_test(a_stream_is_made_while_it_is_written),
        cmocka_unit_test(a_list_grows_from_a_view_and_ends_in_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
