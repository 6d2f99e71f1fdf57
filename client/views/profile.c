#include "views/views.h"

enum { LONGEST_NAME = 60, RANKS_SHOWN_CATEGORIES = 6 };
/* Categories are few, so all are shown that would not print as 0.0%. */
static const struct profile_choice every_category = {.functions = SIZE_MAX, .least_share = 0.0005};
/* Beyond this share of the loss, what the samples miss deserves a word. */
#define NOTABLE 0.2

/* ---- Cells ---- */

static double median_of(json_object *entry, const char *key)
{
    return field_number(field(entry, key), "median");
}

/* One notation for a whole table, which suits its total. */
static struct notation seconds_notation(double total)
{
    struct notation notation = notation_for(&(struct estimate){total, NAN, NAN}, 1, "s");
    notation.decimals++;
    return notation;
}

static void range_cell(struct grid *grid, const char *title, struct notation notation,
                       json_object *range)
{
    AUTO_FREE char *text = notation_interval(
        notation, (struct estimate){0, field_number(range, "min"), field_number(range, "max")});
    grid_figure(grid, title, STYLE_FAINT, "%s", text);
}

static void share_cell(struct grid *grid, const char *title, double share)
{
    grid_figure(grid, title, STYLE_STRONG, isnan(share) ? "" : "%.1f%%", 100 * share);
}

/* Templates make names of any length; --json has them whole. */
static void end_with_name(struct grid *grid, const char *title, json_object *entry)
{
    const char *name = text_of(entry, "name");
    int length = (int)strnlen(name, LONGEST_NAME + 1);
    if (length > LONGEST_NAME)
        for (length = LONGEST_NAME - 3; (name[length] & 0xc0) == 0x80;)
            length--;
    grid_words(grid, title, STYLE_PLAIN, "%.*s%s", length, name, name[length] ? "..." : "");
    grid_words(grid, "Category", STYLE_FAINT, "%s", text_of(entry, "category"));
    grid_words(grid, "Module", STYLE_FAINT, "%s", text_of(entry, "module"));
    grid_end_row(grid);
}

static void print_table(struct page *page, struct grid *grid)
{
    if (grid_width(grid) > page_room(page))
        grid_hide_last_column(grid);
    page_gap(page);
    grid_print(grid, page);
}

static void add_title(struct page *page, json_object *entry)
{
    page_add(page, STYLE_STRONG, "%s",
             *text_of(entry, "name") ? text_of(entry, "name") : "profile");
}

/* ---- Hot functions ---- */

static void add_breakdown(struct page *page, json_object *profile, const char *key,
                          const char *title, struct profile_choice choice)
{
    struct notation notation = seconds_notation(median_of(profile, "seconds"));
    struct notation percent = {.unit = "", .divisor = 0.01, .decimals = 1};
    bool repeated = field_int(profile, "runs", 0) > 1;
    bool several_ranks = list_length(field(profile, "by_rank")) > 1;
    AUTO_GRID struct grid grid = {0};
    json_object *list = field(profile, key);
    for (size_t i = 0; i < list_length(list) && i < choice.functions; i++) {
        json_object *entry = list_item(list, i);
        if (median_of(entry, "share") < choice.least_share)
            continue;
        share_cell(&grid, "Share", median_of(entry, "share"));
        range_cell(&grid, "Over runs", percent, repeated ? field(entry, "share") : NULL);
        grid_value(&grid, "Per rank", notation, median_of(entry, "seconds"));
        range_cell(&grid, "Over ranks", notation,
                   several_ranks ? field(entry, "over_ranks") : NULL);
        end_with_name(&grid, title, entry);
    }
    print_table(page, &grid);
}

static void add_ranks(struct page *page, json_object *profile)
{
    json_object *categories = field(profile, "categories");
    struct notation notation = seconds_notation(median_of(profile, "elapsed"));
    size_t shown = (size_t)fmin((double)list_length(categories), RANKS_SHOWN_CATEGORIES);
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(rank, field(profile, "by_rank"))) {
        json_object *number = field(rank, "rank");
        grid_figure(&grid, "Rank", STYLE_PLAIN, "%s", number ? json_dump(number) : "");
        grid_text(&grid, "Host", field_text(rank, "host"));
        grid_value(&grid, "Elapsed", notation, field_number(rank, "elapsed"));
        grid_value(&grid, "CPU", notation, shown ? field_number(rank, "seconds") : NAN);
        for (size_t i = 0; i < shown; i++) {
            const char *name = text_of(list_item(categories, i), "name");
            grid_value(&grid, name, notation, field_number(field(rank, "categories"), name));
        }
        grid_end_row(&grid);
    }
    print_table(page, &grid);
}

static void add_summary(struct page *page, json_object *summary)
{
    AUTO_GRID struct grid grid = {0};
    json_object_object_foreach (summary, name, value) {
        if (string_starts(name, "Collection and Platform Info"))
            continue;
        grid_text(&grid, "Summary", name);
        grid_figure(&grid, "Value", STYLE_PLAIN, "%.4g", json_object_get_double(value));
        grid_end_row(&grid);
    }
    print_table(page, &grid);
}

static void add_profile(struct page *page, json_object *profile, struct profile_choice choice)
{
    bool sampled = list_length(field(profile, "categories")) > 0;
    AUTO_FREE char *seconds = format_quantity(median_of(profile, "seconds"), "s");
    AUTO_FREE char *elapsed = format_quantity(median_of(profile, "elapsed"), "s");
    page_gap(page);
    add_title(page, profile);
    page_add(page, STYLE_PLAIN, ": %s of %s, %" PRId64 " of %s",
             counted(field_int(profile, "runs", 0), "run").text, text_of(profile, "tool"),
             (int64_t)field_number(profile, "profiled_ranks"),
             counted(field_int(profile, "launched_ranks", 1), "rank").text);
    page_line(page, STYLE_PLAIN, sampled ? ", %s of CPU time per rank in %s" : "", seconds,
              elapsed);
    add_breakdown(page, profile, "categories", "Category", every_category);
    if (choice.modules)
        add_breakdown(page, profile, "modules", "Module", choice);
    add_breakdown(page, profile, "functions", "Function", choice);
    if (choice.ranks || !sampled)
        add_ranks(page, profile);
    if (is_map(field(profile, "summary")))
        add_summary(page, field(profile, "summary"));
}

static void add_kernel_note(struct page *page, json_object *entries)
{
    if (!field_bool(list_item(entries, 0), "user_only"))
        return;
    page_gap(page);
    page_prose(
        page, STYLE_FAINT,
        "Time in the kernel is left out: sampling it needs kernel.perf_event_paranoid <= 1.");
}

void view_profile(struct page *page, json_object *reply, struct profile_choice choice)
{
    json_object *entries = field(reply, "configurations");
    add_campaign_name(page, reply);
    page_line(page, STYLE_PLAIN, ": where the time goes");
    for (EACH_ITEM(entry, entries))
        add_profile(page, entry, choice);
    add_kernel_note(page, entries);
    page_gap(page);
    add_hint(page, "For the tool's own files", "artifacts", reply);
}

/* ---- Comparisons ---- */

static void add_changes(struct page *page, json_object *comparison, const char *key,
                        const char *title, struct profile_choice choice)
{
    json_object *total = field(comparison, "total");
    double whole = fmax(field_number(total, "before"), field_number(total, "after"));
    struct notation notation = seconds_notation(whole);
    json_object *reference = field(comparison, "reference");
    bool repeated = field_int(comparison, "runs", 0) > 1 &&
                    field_int(reference ? reference : field(comparison, "base"), "runs", 0) > 1;
    AUTO_GRID struct grid grid = {0};
    json_object *list = field(comparison, key);
    for (size_t i = 0; i < list_length(list) && i < choice.functions; i++) {
        json_object *entry = list_item(list, i);
        double change = field_number(entry, "change");
        if ((reference ? change : fabs(change)) < choice.least_share * whole)
            continue;
        bool clear = repeated && field_number(entry, "min") * field_number(entry, "max") > 0;
        enum style style = change > 0 ? STYLE_BAD : STYLE_GOOD;
        AUTO_FREE char *figure = notation_value(notation, change);
        share_cell(&grid, "Of the loss", field_number(entry, "share"));
        grid_value(&grid, reference ? "Ideal" : "Before", notation, field_number(entry, "before"));
        grid_value(&grid, reference ? "Actual" : "After", notation, field_number(entry, "after"));
        grid_figure(&grid, reference ? "Lost" : "Change", clear ? style : STYLE_PLAIN, "%s%s",
                    change > 0 ? "+" : "", figure);
        range_cell(&grid, "Over runs", notation, repeated ? entry : NULL);
        end_with_name(&grid, title, entry);
    }
    print_table(page, &grid);
}

static bool is_partial(json_object *profile)
{
    return field_number(profile, "profiled_ranks") < field_number(profile, "launched_ranks");
}

static void add_caveats(struct page *page, json_object *one, json_object *other)
{
    if (is_partial(one) || is_partial(other))
        page_prose(page, STYLE_WARN, "That takes the profiled ranks to be typical of the others.");
    if (!string_equals(field_text(one, "tool"), field_text(other, "tool")))
        page_prose(page, STYLE_WARN, "The profilers differ, and may not measure alike.");
    else if (field_bool(one, "user_only") != field_bool(other, "user_only"))
        page_prose(page, STYLE_WARN, "Only one of the two includes time in the kernel.");
}

static void add_comparison(struct page *page, json_object *comparison, struct profile_choice choice)
{
    AUTO_FREE char *before =
        format_quantity(field_number(field(comparison, "total"), "before"), "s");
    AUTO_FREE char *after = format_quantity(field_number(field(comparison, "total"), "after"), "s");
    page_prose(page, STYLE_PLAIN,
               field(comparison, "reference")
                   ? "All ranks together use %s of CPU time, where %s would be ideal."
                   : "All ranks together use %s of CPU time, after %s.",
               after, before);
    add_caveats(page, comparison,
                field(comparison, field(comparison, "base") ? "base" : "reference"));
    add_changes(page, comparison, "categories", "Category", every_category);
    add_changes(page, comparison, "functions", "Function", choice);
}

static double timed_efficiency(json_object *results, json_object *entry)
{
    for (EACH_ITEM(each, field(results, "configurations")))
        if (string_equals(field_text(each, "key"), field_text(entry, "key")))
            return field_number(field(each, "efficiency"), "value");
    return NAN;
}

static void add_unsampled(struct page *page, json_object *entry)
{
    double unsampled = field_number(field(entry, "unsampled"), "change");
    double sampled = fmax(field_number(field(entry, "total"), "change"), 0);
    if (!(unsampled > NOTABLE * (unsampled + sampled)))
        return;
    AUTO_FREE char *figure = format_quantity(unsampled, "s");
    page_gap(page);
    page_prose(page, STYLE_WARN,
               "A further %s were lost where there are no samples: cores idled%s, as in start-up, "
               "I/O, serial parts or waits that sleep.",
               figure, field_bool(entry, "user_only") ? " or were in the kernel" : "");
}

void view_profile_scaling(struct page *page, json_object *reply, json_object *results,
                          struct profile_choice choice)
{
    add_campaign_name(page, reply);
    page_line(page, STYLE_PLAIN, ": where %s scaling loses time", text_of(reply, "scaling"));
    for (EACH_ITEM(entry, field(reply, "configurations"))) {
        double efficiency = timed_efficiency(results, entry);
        page_gap(page);
        add_title(page, entry);
        page_add(page, STYLE_PLAIN, " against %s", text_of(field(entry, "reference"), "name"));
        page_line(page, STYLE_PLAIN,
                  isnan(efficiency) ? "" : ": %.0f%% efficiency in the timed runs",
                  100 * efficiency);
        add_comparison(page, entry, choice);
        add_unsampled(page, entry);
    }
}

static void add_side(struct page *page, json_object *side)
{
    page_add(page, STYLE_STRONG, "%" PRId64 "%s%s", field_int(side, "campaign", 0),
             *text_of(side, "name") ? ":" : "", text_of(side, "name"));
}

void view_profile_diff(struct page *page, json_object *reply, struct profile_choice choice)
{
    for (EACH_ITEM(entry, field(reply, "configurations"))) {
        page_gap(page);
        page_add(page, STYLE_PLAIN, "From ");
        add_side(page, field(entry, "base"));
        page_add(page, STYLE_PLAIN, " to ");
        add_side(page, entry);
        page_end_line(page);
        add_comparison(page, entry, choice);
    }
}
