/* display.c - harmless text, widths, wrapping and tables. */
#include "display/glyphs.h"
#include "display/grid.h"
#include "fixtures.h"

static void what_a_terminal_would_obey_is_spelled_out(void **state)
{
    static const char *const cases[][2] = {
        {"\033[2Jgone", "\\x1b[2Jgone"},
        {"a\nb\tc\rd\a\177", "a\\nb\\tc\\rd\\x07\\x7f"},
        {"\xc2\x9b", "\\u009b"},
        {"\xe2\x80\xaeon\xe2\x80\xac", "\\u202eon\\u202c"},
        {"cut \xe6\x97", "cut \ufffd\ufffd"},
        {"größe=日本 %s", "größe=日本 %s"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_PAGE struct page page = {0};
        page_add(&page, STYLE_BAD, "%s", cases[i][0]);
        assert_string_equal(text_string(&page.text), cases[i][1]);
    }
}

static void a_block_keeps_its_lines(void **state)
{
    AUTO_PAGE struct page page = {0};
    (void)state;
    page_block(&page, "| ", "one\r\n\ttwo\033");
    assert_string_equal(text_string(&page.text), "| one\n| \ttwo\\x1b\n");
}

static void colour_takes_no_room(void **state)
{
    AUTO_PAGE struct page page = {.colour = true};
    (void)state;
    page_add(&page, STYLE_GOOD, "日本");
    assert_string_equal(text_string(&page.text), "\033[32m日本\033[0m");
    assert_int_equal(glyphs_width(page.text.data, page.text.length), 4);
    assert_int_equal(glyphs_fitting(page.text.data, page.text.length, 3), strlen("\033[32m日"));
}

static void prose_wraps_only_on_a_terminal(void **state)
{
    AUTO_PAGE struct page terminal = {.columns = 12};
    AUTO_PAGE struct page file = {0};
    const char *words = "one two three /a/very/long/path end";
    (void)state;
    page_prose(&terminal, STYLE_PLAIN, "%s", words);
    page_prose(&file, STYLE_PLAIN, "%s", words);
    assert_string_equal(text_string(&terminal.text),
                        "one two\n  three\n  /a/very/long/path\n  end\n");
    assert_shows(&file, words);
}

static void columns_align_by_width_and_empty_ones_go(void **state)
{
    static const char *const names[] = {"日本語", "e\u0301", "plain"};
    AUTO_PAGE struct page page = {0};
    AUTO_GRID struct grid grid = {0};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        grid_text(&grid, "name", names[i]);
        grid_text(&grid, "unused", NULL);
        grid_integer(&grid, "n", STYLE_PLAIN, 10 - 5 * (int64_t)i);
        grid_end_row(&grid);
    }
    grid_print(&grid, &page);
    assert_string_equal(text_string(&page.text), "name     n\n"
                                                 "日本語  10\n"
                                                 "e\u0301        5\n"
                                                 "plain\n");
    assert_int_equal(grid_width(&grid), 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_terminal_would_obey_is_spelled_out),
        cmocka_unit_test(a_block_keeps_its_lines),
        cmocka_unit_test(colour_takes_no_room),
        cmocka_unit_test(prose_wraps_only_on_a_terminal),
        cmocka_unit_test(columns_align_by_width_and_empty_ones_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
