/* remarks.c - warnings and failures, merged so that a sweep of hundreds stays readable. */
#include "views/parts.h"

enum { NAMES_SHOWN = 4, ALIKE_SHOWN = 4, CAUSES_SHOWN = 5, OUTPUT_LINES_SHOWN = 12 };

void remarks_add(json_object *remarks, const char *message, const char *configuration)
{
    json_object *names = ensure_map(remarks, message);
    if (configuration)
        put(names, configuration, NULL);
}

char *remarks_names(json_object *names, size_t total)
{
    AUTO_JSON json_object *list = json_object_new_array();
    json_object_object_foreach (names, name, nothing) {
        (void)nothing;
        list_add(list, json_object_new_string(name));
    }
    if (total > 1 && list_length(list) == total)
        return xstrdup("all configurations");
    return join_some(list, NAMES_SHOWN);
}

/* What messages that differ only in their figures have in common. */
static char *wording_of(const char *message)
{
    struct text wording = {0};
    for (const char *at = message; *at; at++)
        if (!strchr("0123456789.", *at))
            text_append_char(&wording, *at);
    return text_take(&wording);
}

void remarks_print(struct page *page, json_object *remarks, const char *label, size_t total)
{
    AUTO_TABLE struct string_lists by_wording = {0};
    json_object_object_foreach (remarks, message, names) {
        (void)names;
        AUTO_FREE char *wording = wording_of(message);
        strings_add(lists_put(&by_wording, wording), message);
    }
    FOR_EACH_VALUE (alike, by_wording) {
        size_t shown = alike->count > ALIKE_SHOWN + 1 ? ALIKE_SHOWN : alike->count;
        for (size_t i = 0; i < shown; i++) {
            AUTO_FREE char *who = remarks_names(field(remarks, alike->items[i]), total);
            page_add(page, STYLE_WARN, "%s: ", label);
            page_prose(page, STYLE_PLAIN, "%s%s%s", who, *who ? ": " : "", alike->items[i]);
        }
        if (shown < alike->count)
            page_line(page, STYLE_FAINT, "  ... and %zu more like these, with other figures",
                      alike->count - shown);
    }
}

void remarks_warn(struct page *page, json_object *remarks, size_t total)
{
    if (json_object_object_length(remarks))
        page_gap(page);
    remarks_print(page, remarks, "warning", total);
}

void note_warnings(json_object *remarks, json_object *owner, const char *prefix, const char *name)
{
    for (EACH_ITEM(warning, field(owner, "warnings"))) {
        AUTO_FREE char *message = xformat("%s%s", prefix, text_of(warning, "message"));
        remarks_add(remarks, message, name);
    }
}

void view_warnings(struct page *page, json_object *reply)
{
    AUTO_JSON json_object *remarks = json_object_new_object();
    json_object *configurations = field(reply, "configurations");
    for (EACH_ITEM(warning, field(reply, "warnings")))
        remarks_add(remarks, text_of(warning, "message"), field_text(warning, "configuration"));
    for (EACH_ITEM(configuration, configurations))
        note_warnings(remarks, configuration, "", text_of(configuration, "name"));
    remarks_warn(page, remarks, list_length(configurations));
}

static const char *last_lines(const char *text, size_t count)
{
    size_t start = strlen(text);
    while (start && text[start - 1] == '\n')
        start--;
    for (; start; start--)
        if (text[start - 1] == '\n' && --count == 0)
            break;
    return text + start;
}

static void print_failure(struct page *page, json_object *reply, json_object *example,
                          json_object *names)
{
    AUTO_FREE char *who = remarks_names(names, list_length(field(reply, "configurations")));
    bool given_up = has_state(example, "failed");
    page_gap(page);
    page_add(page, given_up ? STYLE_BAD : STYLE_WARN, given_up ? "failed: " : "a run failed: ");
    page_prose(page, STYLE_PLAIN, "%s: %s", who, text_of(example, "error"));
    page_block(page, "  | ", last_lines(text_of(example, "output"), OUTPUT_LINES_SHOWN));
    int64_t run = field_int(example, "failed_run", 0);
    int64_t build = field_int(example, "failed_build", 0);
    if (build)
        page_line(page, STYLE_FAINT,
                  "  Build log of %s: campaignctl logs %" PRId64 " --build %" PRId64,
                  text_of(example, "name"), field_int(reply, "id", 0), build);
    else if (run)
        page_line(page, STYLE_FAINT, "  Output of %s: campaignctl logs %" PRId64 " %" PRId64,
                  text_of(example, "name"), field_int(reply, "id", 0), run);
}

/* Prints the first causes among those that were given up, or among the others, each with the
 * first configuration that has it as the example. Returns `count` with all of them added. */
static int print_failures(struct page *page, json_object *reply, bool given_up, int count)
{
    AUTO_JSON json_object *causes = json_object_new_object();
    AUTO_JSON json_object *examples = json_object_new_array();
    for (EACH_ITEM(configuration, field(reply, "configurations"))) {
        const char *error = field_text(configuration, "error");
        if (!error || has_state(configuration, "failed") != given_up)
            continue;
        if (!field(causes, error))
            list_add(examples, json_object_get(configuration));
        remarks_add(causes, error, text_of(configuration, "name"));
    }
    for (EACH_ITEM(example, examples))
        if (count++ < CAUSES_SHOWN)
            print_failure(page, reply, example, field(causes, text_of(example, "error")));
    return count;
}

void view_failures(struct page *page, json_object *reply)
{
    int count = print_failures(page, reply, true, 0);
    count = print_failures(page, reply, false, count);
    if (count > CAUSES_SHOWN) {
        page_gap(page);
        AUTO_FREE char *more = xformat("For %s", counted(count - CAUSES_SHOWN, "more cause").text);
        add_hint(page, more, "runs", reply);
    }
}
