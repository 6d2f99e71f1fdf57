/* Holds docs/job-files.md to the tables of fields.
 * There, <!-- fields: NAME --> stands before the table of a record, whose first column lists its
 * keys. A record without a table of its own is listed in its holder's, as in `launcher.kind`. In a
 * table after <!-- fields: events --> the keys follow a column that names the event. */
#include "unit.h"

#include "campaign/table.h"
#include "campaign/text.h"
#include "model/codec.h"
#include "model/job_files.h"
#include "model/journal.h"
#include "model/ranks.h"
#include "model/request.h"

#include <stdio.h>
#include <string.h>

/* The sets of fields hold "TABLE: KEY". */
static struct text_set tables, elsewhere, documented, defined;
static struct arena arena;

static void read_row(char *rest, const char *table, const char **event)
{
    if (string_equals(table, "events")) {
        char *first = strchr(strsep(&rest, "|"), '`');
        if (first)
            *event = arena_format(&arena, "event %.*s", (int)strcspn(first + 1, "`"), first + 1);
        table = *event;
    }
    char *keys = strsep(&rest, "|");
    while (strsep(&keys, "`") && keys)
        set_add(&documented, arena_format(&arena, "%s: %s", table, strsep(&keys, "`")));
}

static void read_page(void)
{
    FILE *page = fopen(TESTS_DIR "/../../docs/job-files.md", "r");
    assert_non_null(page);
    AUTO_FREE char *line = NULL;
    char table[64] = "";
    char other[64];
    const char *event = NULL;
    bool in_body = false;
    for (size_t capacity = 0; getline(&line, &capacity, page) >= 0;) {
        if (sscanf(line, "<!-- fields: %63s", table) == 1)
            set_add(&tables, table);
        else if (sscanf(line, "<!-- elsewhere: %63s", other) == 1)
            set_add(&elsewhere, other);
        if (in_body && *line != '|')
            *table = '\0';
        if (in_body && *line == '|')
            read_row(line + 1, *table ? table : "a table without a name", &event);
        in_body = *line == '|' && (in_body || string_starts(line, "|---"));
    }
    fclose(page);
}

/* Leaves out the `first` fields, such as the one that is an item's key in a map. */
static void walk(const struct record *record, size_t first, const char *table, const char *prefix)
{
    if (record->tuple || TABLE_GET(elsewhere, record->name))
        return;
    if (TABLE_GET(tables, record->name)) {
        table = record->name;
        prefix = "";
    }
    for (const struct field *row = record->fields + first; row < record->fields + record->count;
         row++) {
        if (row->presence == INTERNAL)
            continue;
        bool has_key = !record->bare && row->kind != KIND_INLINE;
        if (has_key)
            set_add(&defined, arena_format(&arena, "%s: %s%s", table, prefix, field_key(row)));
        if (row->record)
            walk(row->record(), row->kind == KIND_MAP, table,
                 has_key ? arena_format(&arena, "%s%s.", prefix, field_key(row)) : prefix);
    }
}

static void walk_job_files(void)
{
    record_table *const roots[] = {plan_header_record, lease_line_record, resource_request_record,
                                   control_record,     claim_record,      event_head_record};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        walk(roots[i](), 0, roots[i]()->name, "");
    for (size_t i = 0; i < COUNT_OF(journal_records); i++)
        walk(journal_records[i](), event_head_record()->count,
             arena_format(&arena, "event %s", journal_kind_names[i]), "");
    for (size_t i = 0; i < COUNT_OF(rank_event_records); i++)
        walk(rank_event_records[i](), 0, arena_format(&arena, "event %s", rank_event_kind_names[i]),
             "");
}

static int count_missing(struct text_set fields, struct text_set other, const char *fault)
{
    int count = 0;
    FOR_EACH_KEY (key, fields)
        if (!TABLE_GET(other, key) && ++count)
            print_error("%s %s\n", key, fault);
    return count;
}

static void the_page_has_every_field_and_no_other(void **state)
{
    (void)state;
    read_page();
    walk_job_files();
    assert_int_equal(count_missing(defined, documented, "is not documented") +
                         count_missing(documented, defined, "is documented, but does not exist"),
                     0);
}

static void only_a_line_that_cannot_be_read_is_damaged(void **state)
{
    (void)state;
    static const struct {
        const char *line;
        enum journal_kind kind;
    } cases[] = {
        {"{\"event\":\"building\",\"at\":1.5,\"build\":2,\"novel\":[]}", JOURNAL_BUILDING},
        {"{\"event\":\"novel\"}", JOURNAL_UNKNOWN},
        {"{\"event\":\"building\",\"build\":\"2\"}", JOURNAL_DAMAGED},
        {"{\"event\":\"run\",\"configuration\":0,\"kind\":\"timed\",\"outcome\":\"ok\",\"stdout\":["
         "1]}",
         JOURNAL_DAMAGED},
        {"{\"at\":1}", JOURNAL_DAMAGED},
        {"{\"event\":\"end\"", JOURNAL_DAMAGED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(
            journal_event_parse(cases[i].line, strlen(cases[i].line), &arena).head.event,
            cases[i].kind);
}

static void a_plan_of_release_1_has_no_unknown_field(void **state)
{
    (void)state;
    FILE *plan = fopen(TESTS_DIR "/../releases/1.0.0/unread/job-1/plan.jsonl", "r");
    assert_non_null(plan);
    AUTO_FREE char *line = NULL;
    const struct record *record = plan_header_record();
    for (size_t capacity = 0; getline(&line, &capacity, plan) >= 0; record = lease_line_record()) {
        AUTO_JSON json_object *json = json_tokener_parse(line);
        struct error err;
        if (decode_record(record, arena_zeroed(&arena, 1, record->size), json, true, &arena, &err) <
            0)
            fail_msg("%s", err.message);
    }
    fclose(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_has_every_field_and_no_other),
        cmocka_unit_test(only_a_line_that_cannot_be_read_is_damaged),
        cmocka_unit_test(a_plan_of_release_1_has_no_unknown_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
