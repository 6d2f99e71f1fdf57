/* words.c - keeps the wording and the colours of all views alike. */
#include "views/words.h"

#include "core/decisions/states.h"

#include <time.h>

const char *text_of(json_object *object, const char *key)
{
    const char *text = field_text(object, key);
    return text ? text : "";
}

json_object *map_of(json_object *object, const char *key)
{
    static json_object *empty;
    if (!empty)
        empty = json_object_new_object();
    return is_map(field(object, key)) ? field(object, key) : empty;
}

json_object *metric_of(json_object *owner, const char *metric)
{
    return field(field(owner, "metrics"), metric);
}

const char *unit_of(json_object *reply, const char *metric)
{
    return field_text(metric_of(reply, metric), "unit");
}

bool has_state(json_object *object, const char *state)
{
    return string_equals(field_text(object, "state"), state);
}

bool has_ended(json_object *status)
{
    int state = string_index(text_of(status, "state"), campaign_state_names, CAMPAIGN_STATE_COUNT);
    return state >= 0 && campaign_has_ended((enum campaign_state)state);
}

enum style state_style(const char *state)
{
    static const struct {
        const char *state;
        enum style style;
    } styles[] = {
        {"done", STYLE_GOOD},        {"ok", STYLE_GOOD},        {"running", STYLE_BUSY},
        {"paused", STYLE_WARN},      {"cancelled", STYLE_WARN}, {"failed", STYLE_BAD},
        {"interrupted", STYLE_WARN}, {"timeout", STYLE_BAD},    {"building", STYLE_BUSY},
    };
    for (size_t i = 0; i < COUNT_OF(styles); i++)
        if (string_equals(state, styles[i].state))
            return styles[i].style;
    return STYLE_PLAIN;
}

struct label counted(int64_t count, const char *noun)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
    return label;
}

struct label run_range(int64_t least, int64_t most)
{
    if (most <= least)
        return counted(least, "run");
    struct label label;
    int length =
        snprintf(label.text, sizeof label.text, "%" PRId64 " to %" PRId64 " runs", least, most);
    return length < (int)sizeof label.text ? label : counted(least, "run");
}

struct label moment_of(json_object *object, const char *key)
{
    double moment = field_number(object, key);
    struct label label = {""};
    if (isnan(moment))
        return label;
    time_t seconds = (time_t)moment;
    struct tm local;
    if (localtime_r(&seconds, &local))
        strftime(label.text, sizeof label.text, "%Y-%m-%d %H:%M", &local);
    return label;
}

struct label format_wait(double seconds)
{
    return isnan(seconds) ? (struct label){""} : format_duration(fmax(1, round(seconds)));
}

char *join_some(json_object *texts, size_t most)
{
    struct text joined = {0};
    size_t count = list_length(texts);
    for (size_t i = 0; i < count && i < most; i++) {
        const char *text = json_object_get_string(list_item(texts, i));
        text_printf(&joined, "%s%s", i ? ", " : "", text ? text : "");
    }
    if (count > most)
        text_printf(&joined, " and %zu more", count - most);
    return text_take(&joined);
}

size_t count_in_state(json_object *list, const char *state)
{
    size_t count = 0;
    for (EACH_ITEM(item, list))
        count += has_state(item, state);
    return count;
}

void grid_state(struct grid *grid, const char *state)
{
    grid_words(grid, "state", state_style(state), "%s", state);
}

void add_campaign_name(struct page *page, json_object *campaign)
{
    page_add(page, STYLE_STRONG, "Campaign %" PRId64 " (%s)", field_int(campaign, "id", 0),
             text_of(campaign, "experiment"));
}

void add_hint(struct page *page, const char *purpose, const char *command, json_object *campaign)
{
    page_line(page, STYLE_FAINT, "%s: campaignctl %s %" PRId64, purpose, command,
              field_int(campaign, "id", 0));
}

void add_finding(struct page *page, json_object *reply)
{
    if (!field_text(reply, "finding"))
        return;
    page_gap(page);
    page_prose(page, STYLE_STRONG, "%s", text_of(reply, "finding"));
}

struct estimate estimate_in(json_object *figure, const char *key)
{
    return (struct estimate){field_number(figure, key), field_number(figure, "low"),
                             field_number(figure, "high")};
}
