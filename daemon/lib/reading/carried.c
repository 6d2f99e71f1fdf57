#include "reading/carried.h"

#include "reading/unsure.h"

#include <ctype.h>

/* The runs of such bytes that end in the window, from the place `from` in the text on. */
static int64_t count_runs(const struct scan *scan, int64_t from, int (*is_part)(int))
{
    int64_t runs = 0;
    for (size_t i = (size_t)(from - scan->position); i < scan->length; i++)
        runs +=
            is_part((unsigned char)scan->window[i]) && !is_part((unsigned char)scan->window[i + 1]);
    return runs;
}

/* Fills in the marks of the matches, and returns how many numbers of any kind the text has. */
static int64_t list_matches(struct measurement *list, struct excerpt text)
{
    AUTO_SCAN struct scan scan = {.text.excerpt = text};
    int64_t numbers = 0;
    for (int64_t seen = 0; scan_advance(&scan, IGNORED) > 0;
         seen = scan.position + (int64_t)scan.length) {
        if (list->metric->pattern)
            measurement_scan(list, &scan);
        numbers += count_runs(&scan, seen, isdigit);
    }
    if (!list->metric->pattern)
        measurement_parse(list, text);
    return numbers;
}

/* How the matches of a metric, or of its members, have changed. */
struct changes {
    bool added;     /* some follow all the old ones, or are a new member's */
    bool unchanged; /* the matches of one are as they were */
    bool moved;     /* the old ones are still there, among new ones or less the first */
    bool replaced;
};

static bool same_marks(const uint64_t *one, const uint64_t *other, int64_t count)
{
    return memcmp(one, other, (size_t)count * sizeof *one) == 0;
}

static bool has_moved(const struct match_tally *old, const struct match_tally *now)
{
    int64_t found = 0;
    for (int64_t i = 0; i < now->count && found < old->count; i++)
        found += now->marks[i] == old->marks[found];
    return found == old->count || (old->count > 1 && now->count == old->count &&
                                   same_marks(old->marks + 1, now->marks, old->count - 1));
}

static void compare(const struct match_tally *old, const struct match_tally *now,
                    struct changes *changes)
{
    if (!now || !now->count)
        changes->replaced |= old && old->count;
    else if (!old || !old->count)
        changes->added = true;
    else if (now->count >= old->count && same_marks(old->marks, now->marks, old->count))
        *(now->count > old->count ? &changes->added : &changes->unchanged) = true;
    else
        *(has_moved(old, now) ? &changes->moved : &changes->replaced) = true;
}

static struct changes changes_between(struct measurement *old, struct measurement *now)
{
    struct changes changes = {0};
    compare(&old->single, &now->single, &changes);
    FOR_EACH_VALUE (tally, now->members)
        compare(TABLE_GET(old->members, KEY_OF(tally)), tally, &changes);
    FOR_EACH_VALUE (tally, old->members)
        changes.replaced |= !TABLE_GET(now->members, KEY_OF(tally));
    return changes;
}

int carried_find(struct measurement *measurement, const struct result_text *file, struct error *err)
{
    if (!file->earlier.length)
        return 0;
    const struct metric *metric = measurement->metric;
    AUTO_MEASUREMENT struct measurement old = {metric, .only_marks = true};
    AUTO_MEASUREMENT struct measurement now = {metric, .only_marks = true};
    int64_t old_numbers = list_matches(&old, file->earlier);
    if (!old.single.count && !TABLE_COUNT(old.members))
        return 0;
    bool has_grown = list_matches(&now, file->part) > old_numbers;
    if (now.has_failed)
        return 0;
    struct changes changes = changes_between(&old, &now);
    bool are_kept = !changes.moved && !changes.replaced;
    /* With nothing more in it, it is the same result again. */
    if (are_kept && !changes.added && !has_grown && !file->is_late)
        return 0;
    if (are_kept)
        measurement->cumulative = file;
    if (are_kept && (changes.added || has_grown) && !file->may_be_anew) {
        measurement->single.carried = old.single.count;
        FOR_EACH_VALUE (tally, old.members)
            TABLE_PUT(&measurement->members, KEY_OF(tally))->carried = tally->count;
        return 0;
    }
    bool ends_in_new = are_kept && unsure_needs_no_start(metric);
    if (!changes.unchanged && (ends_in_new || (!are_kept && !changes.moved)))
        return 0;
    return unsure_refuse(file, "has values that it held before the run", err);
}

struct occurrences {
    int64_t count;
    int64_t words_after; /* the last */
};

static struct occurrences occurrences_in(struct excerpt text, struct pattern *pattern)
{
    AUTO_SCAN struct scan scan = {.text.excerpt = text};
    struct search search = {.pattern = pattern};
    struct occurrences found = {0};
    for (int64_t seen = 0; scan_advance(&scan, IGNORED) > 0;
         seen = scan.position + (int64_t)scan.length) {
        for (struct pattern_match match; scan_match(&scan, &search, &match, IGNORED) > 0;) {
            found = (struct occurrences){.count = found.count + 1};
            seen = search.resume;
        }
        found.words_after += count_runs(&scan, seen, isalnum);
    }
    return found;
}

int carried_check(struct pattern *pattern, const struct result_text *file, struct error *err)
{
    struct occurrences old = occurrences_in(file->earlier, pattern);
    struct occurrences now = occurrences_in(file->part, pattern);
    bool is_footer = now.words_after <= old.words_after;
    if (!now.count || now.count > old.count || is_footer)
        return 0;
    return error_set(err, ERROR_CONFLICT,
                     "%s has it only where it stood before the run, so it may be an earlier run's; "
                     "remove the file in `before_each`",
                     file->name);
}
