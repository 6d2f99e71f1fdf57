/* remarks.c - warnings and failures, merged so that a sweep of hundreds stays readable. */
#include "views/parts.h"

enum { NAMES_SHOWN = 4, ALIKE_SHOWN = 4 };
enum { CAUSES_SHOWN = 5, OUTPUTS_SHOWN = 3, OUTPUT_LINES_SHOWN = 12 };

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

/* Numbers, hexadecimal ones too, are pids, times and addresses, which differ from run to run. */
static char *kind_of_failure(json_object *configuration)
{
    struct text kind = {0};
    text_printf(&kind, "%s\n", text_of(configuration, "error"));
    for (const char *at = text_of(configuration, "output"); *at;) {
        size_t digits = string_starts(at, "0x") ? 2 + strspn(at + 2, "0123456789abcdefABCDEF")
                                                : strspn(at, "0123456789");
        text_append_bytes(&kind, digits ? "0" : at, 1);
        at += digits ? digits : 1;
    }
    return text_take(&kind);
}

static void add_names(json_object *names, json_object *configurations)
{
    for (EACH_ITEM(configuration, configurations))
        put(names, text_of(configuration, "name"), NULL);
}

/* Of configurations that have the same message and the very same output. */
static void print_failure(struct page *page, json_object *reply, json_object *same)
{
    json_object *example = list_item(same, 0);
    AUTO_JSON json_object *names = json_object_new_object();
    add_names(names, same);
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

/* `outputs` leads from each of those that differ only in their numbers to its configurations. */
static void print_kind(struct page *page, json_object *reply, json_object *outputs)
{
    int left = json_object_object_length(outputs) > OUTPUTS_SHOWN ? 1 : OUTPUTS_SHOWN;
    AUTO_JSON json_object *others = json_object_new_object();
    json_object_object_foreach (outputs, output, same) {
        (void)output;
        if (left-- > 0)
            print_failure(page, reply, same);
        else
            add_names(others, same);
    }
    AUTO_FREE char *who = remarks_names(others, 0);
    if (*who)
        page_prose(page, STYLE_PLAIN, "  Likewise, with other numbers in the output: %s", who);
}

/* Prints the first causes among those that were given up, or among the others. Returns `count`
 * with all of them added. */
static int print_failures(struct page *page, json_object *reply, bool given_up, int count)
{
    AUTO_JSON json_object *kinds = json_object_new_object();
    for (EACH_ITEM(configuration, field(reply, "configurations"))) {
        if (!field_text(configuration, "error") || has_state(configuration, "failed") != given_up)
            continue;
        AUTO_FREE char *kind = kind_of_failure(configuration);
        json_object *outputs = ensure_map(kinds, kind);
        const char *output = text_of(configuration, "output");
        if (!field(outputs, output))
            put(outputs, output, json_object_new_array());
        list_add(field(outputs, output), json_object_get(configuration));
    }
    json_object_object_foreach (kinds, kind, outputs) {
        (void)kind;
        if (count++ < CAUSES_SHOWN)
            print_kind(page, reply, outputs);
    }
    return count;
}

char *reason_summary(json_object *reply)
{
    const char *reason = text_of(reply, "reason");
    return xstrndup(reason, strcspn(reason, "\n"));
}

void view_reason(struct page *page, json_object *reply)
{
    const char *details = strchr(text_of(reply, "reason"), '\n');
    if (!details)
        return;
    AUTO_FREE char *summary = reason_summary(reply);
    page_gap(page);
    add_campaign_name(page, reply);
    page_prose(page, STYLE_BAD, ": %s.", summary);
    page_block(page, "", details + 1);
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
