/* finding_change.c - the findings of comparisons and histories: see finding.h. */
#include "core/results/finding.h"

#include "core/results/figures.h"
#include "core/results/phrases.h"
#include "core/results/ruling.h"

#include <inttypes.h>
#include <math.h>

static bool has_verdict(json_object *entry, const char *verdict)
{
    return string_equals(field_text(entry, "verdict"), verdict);
}

/* One without a ratio has left or reached 0, which is more than any factor. */
static double size_of_change(json_object *entry)
{
    json_object *ratio = field(entry, "ratio");
    return ratio ? fabs(log(field_number(ratio, "value"))) : INFINITY;
}

static void add_change(struct text *text, json_object *reply, json_object *entry, const char *key)
{
    bool better = string_equals(field_text(entry, key), "faster");
    const char *unit = field_text(reply, "unit");
    if (field(entry, "ratio")) {
        phrase_change(text, field_number(field(entry, "ratio"), "value"), better, unit);
        return;
    }
    phrase_quantity(text, fabs(field_number(field(entry, "difference"), "value")), unit);
    text_append(text, better ? " better" : " worse");
}

/* "gcc", "campaign 7" or "gcc of campaign 7". */
static void add_side(struct text *text, json_object *reply, json_object *entry, const char *side)
{
    int64_t base = field_int(field(reply, "base"), "id", 0);
    bool apart = base != field_int(field(reply, "new"), "id", 0);
    const char *name = field_text(field(entry, side), "name");
    bool named = name && (!apart || !string_equals(name, "default"));
    text_printf(text, "%s%s", named ? name : "", named && apart ? " of " : "");
    if (apart)
        text_printf(text, "campaign %" PRId64, field_int(field(reply, side), "id", 0));
}

static void tell_pair(struct text *text, json_object *reply, json_object *entry)
{
    const char *reason = field_text(entry, "reason");
    bool changed = has_verdict(entry, "slower") || has_verdict(entry, "faster");
    bool failing = has_verdict(entry, "failing");
    bool open = reason && !changed && !failing;
    text_printf(text, "In %s, %s", field_text(reply, "metric"),
                open ? "there is no verdict on " : "");
    add_side(text, reply, entry, "new");
    if (open) {
        text_append(text, " against ");
    } else if (failing) {
        text_append(text, " fails more often than ");
    } else if (changed) {
        text_append(text, " is ");
        add_change(text, reply, entry, "verdict");
        text_append(text, " than ");
    } else {
        text_printf(text, " is within %s of ",
                    phrase_percent(field_number(reply, "threshold")).text);
    }
    add_side(text, reply, entry, "base");
    text_printf(text, "%s%s.", !reason ? "" : changed ? "; " : ": ", reason ? reason : "");
}

static json_object *largest_with(json_object *entries, const char *verdict)
{
    json_object *largest = NULL;
    for (size_t i = 0; i < list_length(entries); i++) {
        json_object *entry = list_item(entries, i);
        if (has_verdict(entry, verdict) &&
            (!largest || size_of_change(entry) > size_of_change(largest)))
            largest = entry;
    }
    return largest;
}

static void tell_many(struct text *text, json_object *reply, json_object *entries)
{
    text_printf(text, "Of %zu configurations compared in %s", list_length(entries),
                field_text(reply, "metric"));
    for (size_t i = 0; i < PAIR_VERDICT_COUNT; i++) {
        int64_t count = field_int(field(reply, "counts"), pair_verdicts[i].name, 0);
        if (count)
            text_printf(text, ", %" PRId64 " %s %s", count, count == 1 ? "is" : "are",
                        pair_verdicts[i].predicate);
    }
    json_object *loss = largest_with(entries, "slower");
    json_object *largest = loss ? loss : largest_with(entries, "faster");
    if (largest) {
        text_printf(text, "; the largest %s is %s, ", loss ? "loss" : "gain",
                    field_text(field(largest, "new"), "name"));
        add_change(text, reply, largest, "verdict");
    }
    text_append(text, ".");
}

char *finding_of_comparison(json_object *comparison)
{
    json_object *entries = field(comparison, "comparisons");
    struct text text = {0};
    if (list_length(entries) == 1)
        tell_pair(&text, comparison, list_item(entries, 0));
    else
        tell_many(&text, comparison, entries);
    return text_take(&text);
}

struct changes {
    size_t compared, changed; /* configurations */
    json_object *latest, *latest_of;
};

static void count_changes(struct changes *changes, json_object *configuration)
{
    json_object *points = field(configuration, "points");
    bool compared = false;
    bool changed = false;
    for (size_t i = 0; i < list_length(points); i++) {
        json_object *point = list_item(points, i);
        compared = compared || field(point, "base");
        if (!field(point, "change"))
            continue;
        changed = true;
        int64_t later = field_int(point, "campaign", 0) - field_int(changes->latest, "campaign", 0);
        if (later > 0 || (later == 0 && size_of_change(point) > size_of_change(changes->latest))) {
            changes->latest = point;
            changes->latest_of = configuration;
        }
    }
    changes->compared += compared;
    changes->changed += changed;
}

char *finding_of_history(json_object *history)
{
    json_object *configurations = field(history, "configurations");
    size_t campaigns = list_length(field(history, "campaigns"));
    const char *metric = field_text(history, "metric");
    struct changes changes = {0};
    for (size_t i = 0; i < list_length(configurations); i++)
        count_changes(&changes, list_item(configurations, i));
    if (!changes.compared)
        return xformat("There is nothing to compare: no configuration has a %s in two campaigns.",
                       metric);
    if (!changes.changed)
        return xformat("Over %zu campaigns, %s shows no change beyond what allocations may "
                       "differ by.",
                       campaigns, metric);
    struct text text = {0};
    text_printf(&text, "Over %zu campaigns, %s changed", campaigns, metric);
    if (changes.compared > 1)
        text_printf(&text, " in %zu of %zu configurations", changes.changed, changes.compared);
    const char *name = field_text(changes.latest_of, "name");
    bool failing = string_equals(field_text(changes.latest, "change"), "failing");
    text_printf(&text, ". Most recently, %s %s", string_equals(name, "default") ? "it" : name,
                failing ? "failed more often" : "became ");
    if (!failing)
        add_change(&text, history, changes.latest, "change");
    text_printf(&text, " in campaign %" PRId64 ".", field_int(changes.latest, "campaign", 0));
    return text_take(&text);
}
