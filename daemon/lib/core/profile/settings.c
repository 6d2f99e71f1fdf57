#include "core/profile/settings.h"

#include "campaign/text.h"
#include "campaign/units.h"

#include <math.h>
#include <string.h>
#include <strings.h>

int profiled_runs(const struct spec *spec)
{
    return spec->profile ? spec->profile->runs : 0;
}

double profile_span(const char *text, double length)
{
    double value = NAN;
    if (!text)
        return NAN;
    size_t digits = strcspn(text, " %");
    AUTO_FREE char *number = xstrndup(text, digits);
    if (!string_equals(text + digits + strspn(text + digits, " "), "%"))
        return parse_duration(text, &value) ? value : NAN;
    return parse_real(number, &value) && value >= 0 && value <= 100 ? length * value / 100 : NAN;
}

/* ---- Ranks ---- */

struct rank_range {
    int64_t first, last;
    bool local;
};

static bool parse_range(char *word, struct rank_range *range)
{
    *range = (struct rank_range){.local = strcasecmp(word, "per-node") == 0};
    if (strcasecmp(word, "all") == 0)
        range->last = INT64_MAX;
    if (range->local || range->last || strcasecmp(word, "first") == 0)
        return true;
    const char *first = strsep(&word, "-");
    return parse_integer(first, &range->first) &&
           parse_integer(word ? word : first, &range->last) && range->first <= range->last;
}

/* Whether the list has a rank from `first` to `last`, or that local rank; -1 if it is wrong. */
static int list_covers(struct texts list, int64_t first, int64_t last, int64_t local_rank)
{
    bool covered = !list.count;
    FOR_EACH (item, list)
        FOR_EACH_PART (word, *item, ", ") {
            struct rank_range range;
            if (!*word)
                continue;
            if (!parse_range(word, &range))
                return -1;
            covered |= range.local ? local_rank == 0 : range.first <= last && range.last >= first;
        }
    return covered;
}

bool profile_covers_rank(const struct profile_settings *settings, long rank, long local_rank)
{
    return list_covers(settings->ranks, rank, rank, local_rank) > 0;
}

int profile_covers_any_rank(const struct profile_settings *settings, int64_t ranks)
{
    return list_covers(settings->ranks, 0, ranks - 1, 0);
}
