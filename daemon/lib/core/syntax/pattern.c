/* pattern.c - counting every step bounds a pattern's cost, and slows it down. So long
 * output is searched by machine code first, and by counted steps only where that is slow. */
#include "core/syntax/pattern.h"

#include "campaign/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>
#include <time.h>

/* Far above what a sane pattern needs at one position, and spent within a second. */
enum { MATCH_LIMIT = 10 * 1000 * 1000, HEAP_LIMIT_KIB = 16 * 1024 };
/* PCRE2 counts afresh at each position, and not at all what a repeat runs over. So a search also
 * draws on a credit of steps, which each byte that it passes tops up. */
enum { MOST_CREDIT = 50 * 1000 * 1000, CREDIT_PER_BYTE = 200, BYTES_PER_STEP = 8 };

/* Machine code pays from this many bytes on. It cannot be interrupted, so it gets a slice of
 * starting positions at a time, and so many nanoseconds for one subject. */
enum { LONG_SUBJECT = 8 * 1024, SLICE = 2048, QUICK_MATCH_LIMIT = 1000 * 1000 };
enum { QUICK_NANOSECONDS = 200 * 1000 * 1000 };

struct group {
    const char *name;
    enum group_role role;
};

struct pattern {
    char *source;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    int group_count;
    struct group *groups; /* from 1 */
    const char *subject;  /* of the latest match */
    const PCRE2_SIZE *bounds;
    int groups_set; /* one more than the last that took part */
    int64_t credit;
    size_t start, position; /* of the latest step */

    bool tried_quick;
    pcre2_code *quick; /* NULL where there is no machine code */
    pcre2_match_context *quick_limits;
    size_t reached;   /* in the subject at hand */
    int64_t deadline; /* for it, or 0 before it */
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

static pcre2_code *compile(const char *source, uint32_t options, int *fault, PCRE2_SIZE *offset)
{
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
                      PCRE2_MULTILINE | PCRE2_DUPNAMES | options, fault, offset, context);
    pcre2_compile_context_free(context);
    return code;
}

static void name_groups(struct pattern *pattern)
{
    static const char *const roles[] = {NULL, "name", "value", "unit"};
    uint32_t groups = 0;
    uint32_t names = 0;
    uint32_t size = 0;
    PCRE2_SPTR entry = NULL;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &groups);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMECOUNT, &names);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMEENTRYSIZE, &size);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, &entry);
    pattern->group_count = (int)groups;
    pattern->groups = xcalloc(groups + 1, sizeof *pattern->groups);
    /* An entry is a group's number in two bytes, and then its name. */
    for (; names--; entry += size) {
        const char *name = (const char *)entry + 2;
        int role = string_index(name, roles, COUNT_OF(roles));
        pattern->groups[entry[0] << 8 | entry[1]] =
            (struct group){name, role < 0 ? GROUP_COLUMN : (enum group_role)role};
    }
}

struct pattern *pattern_compile(const char *source, struct error *err)
{
    int fault = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = compile(source, PCRE2_AUTO_CALLOUT, &fault, &offset);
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
    pattern->source = xstrdup(source);
    pattern->code = code;
    name_groups(pattern);
    pattern->match = pcre2_match_data_create_from_pattern(code, NULL);
    pattern->bounds = pcre2_get_ovector_pointer(pattern->match);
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
    pcre2_match_context_free(pattern->quick_limits);
    pcre2_code_free(pattern->quick);
    free(pattern->groups);
    free(pattern->source);
    free(pattern);
}

int pattern_groups(const struct pattern *pattern)
{
    return pattern->group_count;
}

const char *pattern_group_name(const struct pattern *pattern, int group)
{
    return pattern->groups[group].name;
}

enum group_role pattern_role(const struct pattern *pattern, int group)
{
    return pattern->groups[group].role;
}

struct pattern_match pattern_group(const struct pattern *pattern, int group)
{
    const PCRE2_SIZE *bounds = pattern->bounds + 2 * (size_t)group;
    if (group >= pattern->groups_set || bounds[0] == PCRE2_UNSET)
        return (struct pattern_match){0};
    return (struct pattern_match){.text = pattern->subject + bounds[0],
                                  .length = bounds[1] > bounds[0] ? bounds[1] - bounds[0] : 0};
}

struct pattern_match pattern_capture(const struct pattern *pattern, enum group_role role)
{
    for (int group = 1; group < pattern->groups_set; group++)
        if (pattern->groups[group].role == role && pattern_group(pattern, group).text)
            return pattern_group(pattern, group);
    return (struct pattern_match){0};
}

/* ---- Searching ---- */

static bool has_machine_code(struct pattern *pattern)
{
    if (pattern->tried_quick)
        return pattern->quick;
    pattern->tried_quick = true;
    /* These mean something else where a search starts afresh with each slice. */
    if (strstr(pattern->source, "\\G") || strstr(pattern->source, "(*"))
        return false;
    pcre2_code *code =
        compile(pattern->source, PCRE2_USE_OFFSET_LIMIT, &(int){0}, &(PCRE2_SIZE){0});
    if (!code || pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) < 0) {
        pcre2_code_free(code);
        return false;
    }
    pattern->quick = code;
    pattern->quick_limits = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(pattern->quick_limits, QUICK_MATCH_LIMIT);
    return true;
}

static int64_t coarse_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* As pcre2_match. Any other error than no match leaves the search, from `*from` on, undecided. */
static int match_quickly(struct pattern *pattern, size_t length, size_t *from)
{
    if (*from < pattern->reached || !pattern->deadline)
        pattern->deadline = coarse_nanoseconds() + QUICK_NANOSECONDS;
    for (; *from <= length; *from += SLICE) {
        pattern->reached = *from;
        if (coarse_nanoseconds() > pattern->deadline)
            return PCRE2_ERROR_MATCHLIMIT;
        pcre2_set_offset_limit(pattern->quick_limits, *from + SLICE);
        int groups = pcre2_jit_match(pattern->quick, (PCRE2_SPTR)pattern->subject, length, *from, 0,
                                     pattern->match, pattern->quick_limits);
        if (groups != PCRE2_ERROR_NOMATCH)
            return groups;
    }
    pattern->deadline = 0;
    return PCRE2_ERROR_NOMATCH;
}

static int match_counting(struct pattern *pattern, size_t length, size_t from)
{
    /* The bytes of the last match earn credit too, unless this is another subject. */
    pattern->start = pattern->start < from ? pattern->start : from;
    pattern->position = from;
    return pcre2_match(pattern->code, (PCRE2_SPTR)pattern->subject, length, from, 0, pattern->match,
                       pattern->limits);
}

static struct pattern_match main_capture(const struct pattern *pattern)
{
    struct pattern_match match = pattern_capture(pattern, GROUP_VALUE);
    for (int group = 1; !match.text && group < pattern->groups_set; group++)
        if (pattern->groups[group].role != GROUP_UNIT || pattern->group_count == 1)
            match = pattern_group(pattern, group);
    return match.text ? match : pattern_group(pattern, 0);
}

int pattern_next(struct pattern *pattern, const char *subject, size_t length, size_t *offset,
                 struct pattern_match *match, struct error *err)
{
    if (*offset > length)
        return 0;
    if (*offset == 0) {
        pattern->credit = MOST_CREDIT;
        pattern->deadline = 0;
    }
    pattern->subject = subject ? subject : "";
    size_t from = *offset;
    int groups = length >= LONG_SUBJECT && has_machine_code(pattern)
                     ? match_quickly(pattern, length, &from)
                     : PCRE2_ERROR_MATCHLIMIT;
    if (groups < 0 && groups != PCRE2_ERROR_NOMATCH)
        groups = match_counting(pattern, length, from);
    if (groups == PCRE2_ERROR_NOMATCH)
        return 0;
    if (groups < 0) {
        PCRE2_UCHAR cause[128];
        pcre2_get_error_message(groups, cause, sizeof cause);
        return error_set(err, ERROR_INVALID, "the pattern gave up (%s); make it more specific",
                         (const char *)cause);
    }
    pattern->groups_set = groups;
    *match = main_capture(pattern);
    *offset = pattern->bounds[1] + (pattern->bounds[1] == pattern->bounds[0]);
    return 1;
}
