#include "core/syntax/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

/* Far above what a sane pattern needs at one position, and spent within a second. */
enum { MATCH_LIMIT = 10 * 1000 * 1000, HEAP_LIMIT_KIB = 16 * 1024 };
/* PCRE2 counts afresh at each position, and not at all what a repeat runs over. So a search also
 * draws on a credit of steps, which each byte that it passes tops up. */
enum { MOST_CREDIT = 50 * 1000 * 1000, CREDIT_PER_BYTE = 200, BYTES_PER_STEP = 8 };

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    int64_t credit;
    size_t start, position; /* of the latest step */
};

static int on_step(pcre2_callout_block *step, void *context)
{
    struct pattern *pattern = context;
    if (step->start_match > pattern->start) {
        pattern->credit += (int64_t)(step->start_match - pattern->start) * CREDIT_PER_BYTE;
        pattern->credit = pattern->credit < MOST_CREDIT ? pattern->credit : MOST_CREDIT;
        pattern->position = pattern->start = step->start_match;
    }
    pattern->credit -=
        1 + llabs((int64_t)(step->current_position - pattern->position)) / BYTES_PER_STEP;
    pattern->position = step->current_position;
    return pattern->credit < 0 ? PCRE2_ERROR_MATCHLIMIT : 0;
}

struct pattern *pattern_compile(const char *source, struct error *err)
{
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    int fault = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
                      PCRE2_MULTILINE | PCRE2_AUTO_CALLOUT, &fault, &offset, context);
    pcre2_compile_context_free(context);
    if (!code) {
        PCRE2_UCHAR cause[128];
        pcre2_get_error_message(fault, cause, sizeof cause);
        error_set(err, ERROR_INVALID,
                  "'%.200s' is not a regular expression: %s at character %zu; put \\ before "
                  "any of ()[]{}*+?.| that stands for itself",
                  source, (const char *)cause, (size_t)offset + 1);
        return NULL;
    }
    struct pattern *pattern = xcalloc(1, sizeof *pattern);
    pattern->code = code;
    pattern->match = pcre2_match_data_create_from_pattern(code, NULL);
    pattern->limits = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(pattern->limits, MATCH_LIMIT);
    pcre2_set_callout(pattern->limits, on_step, pattern);
    pattern->credit = MOST_CREDIT;
    pcre2_set_heap_limit(pattern->limits, HEAP_LIMIT_KIB);
    return pattern;
}

void pattern_destroy(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

int pattern_groups(const struct pattern *pattern)
{
    uint32_t count = 0;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &count);
    return (int)count;
}

int pattern_next(struct pattern *pattern, const char *subject, size_t length, size_t *offset,
                 struct pattern_match *match, struct error *err)
{
    if (*offset > length)
        return 0;
    if (*offset == 0)
        pattern->credit = MOST_CREDIT;
    /* The bytes of the last match earn credit too, unless this is another subject. */
    pattern->start = pattern->start < *offset ? pattern->start : *offset;
    pattern->position = *offset;
    int groups = pcre2_match(pattern->code, (PCRE2_SPTR)(subject ? subject : ""), length, *offset,
                             0, pattern->match, pattern->limits);
    if (groups == PCRE2_ERROR_NOMATCH)
        return 0;
    if (groups < 0) {
        PCRE2_UCHAR cause[128];
        pcre2_get_error_message(groups, cause, sizeof cause);
        return error_set(err, ERROR_INVALID, "the pattern gave up (%s); make it more specific",
                         (const char *)cause);
    }
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);
    int group = groups > 1;
    while (bounds[2 * (size_t)group] == PCRE2_UNSET)
        group++;
    const PCRE2_SIZE *chosen = bounds + 2 * (size_t)group;
    *match = (struct pattern_match){.text = (subject ? subject : "") + chosen[0],
                                    .length = chosen[1] - chosen[0]};
    *offset = bounds[1] + (bounds[1] == bounds[0]);
    return 1;
}
