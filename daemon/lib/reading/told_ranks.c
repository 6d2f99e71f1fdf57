#include "reading/told_ranks.h"

#include "campaign/units.h"

#include <math.h>

#define USUAL_ADVICE                                                                               \
    "check that it is built for this launcher's MPI, and set up for that many ranks"

bool told_ranks_suffice(const struct findings *findings, int launched)
{
    return launched <= 1 || findings->told.count >= launched;
}

/* Of the groups that took part in the latest match. NAN if one is no whole number. */
static double multiply_groups(const struct pattern *pattern)
{
    double product = 1;
    for (int group = 1; group <= pattern_groups(pattern); group++) {
        struct pattern_match factor = pattern_group(pattern, group);
        AUTO_FREE char *digits = factor.text ? xstrndup(factor.text, factor.length) : NULL;
        int64_t value = 1;
        if (digits && (!parse_integer(digits, &value) || value < 0))
            return NAN;
        product *= (double)value;
    }
    return product;
}

int told_ranks_scan(const struct expectation *expectation, const struct scan *scan,
                    struct search *search, struct findings *findings, struct error *err)
{
    struct pattern_match match;
    int found = 0;
    while ((found = scan_match(scan, search, &match, err)) > 0) {
        double count = expectation->forbidden ? INFINITY : multiply_groups(search->pattern);
        if (findings->told.line && count <= findings->told.count)
            continue;
        const char *line = arena_keep(findings->arena, scan_quote(scan, match.text));
        if (isnan(count))
            return error_set(err, ERROR_INVALID, "a group is no whole number in: %s", line);
        findings->told = (struct told_ranks){count, expectation->source, line};
    }
    return found;
}

void told_ranks_judge(const struct expect *expect, int launched, struct findings *findings)
{
    const struct told_ranks *told = &findings->told;
    if (!told->line || told_ranks_suffice(findings, launched))
        return;
    const char *advice = expect_rank_check(expect).advice;
    findings->warnings = (struct warning_list){0};
    struct misreadings *all = &findings->misreadings;
    APPEND(findings->arena, all);
    memmove(all->items + 1, all->items, (all->count - 1) * sizeof *all->items);
    all->items[0] = (struct misreading){
        .kind = MISREAD_RANKS,
        .source = told->source,
        .text.fd = -1,
        .cause = ERROR_INVALID,
        .message =
            arena_format(findings->arena,
                         "the output shows that the program used %.0f of the %d ranks ('%s'), "
                         "so the others idled or ran copies of it; %s",
                         told->count, launched, told->line, advice ? advice : USUAL_ADVICE)};
}

bool told_ranks_fall_short(const struct findings *findings)
{
    return findings->misreadings.count && findings->misreadings.items->kind == MISREAD_RANKS;
}
