#include "core/definition/metric.h"

#include "campaign/text.h"
#include "core/definition/placeholder.h"

static struct metric_traits built_in[] = {
    {"time", "s", BETTER_LOWER, .built_in = true},
    {"cpu_time", "s", BETTER_LOWER, .built_in = true},
    {"max_rss", "B", BETTER_LOWER, .built_in = true},
    {"launch_time", "s", BETTER_LOWER, .built_in = true},
    {"load_balance", NULL, BETTER_HIGHER, .built_in = true},
};
const struct metric_traits_list built_in_metrics = {built_in, .count = COUNT_OF(built_in)};

bool pattern_is_family(const struct pattern *pattern)
{
    const char *first = NULL;
    for (int group = 1; group <= pattern_groups(pattern); group++) {
        const char *name = pattern_group_name(pattern, group);
        if (!name || pattern_role(pattern, group) == GROUP_UNIT)
            continue;
        if (first && !string_equals(first, name))
            return true;
        first = name;
    }
    return false;
}

bool path_is_family(const char *path)
{
    for (const char *star = path; (star = strchr(star, '*')); star++)
        if ((star == path || star[-1] == '.') && strchr(".[", star[1]))
            return true;
    return false;
}

bool metric_is_family(const struct metric_definition *metric, struct named_text_list values)
{
    const char *source = metric->path ? metric->path : metric->pattern;
    if (!source || (!metric->path && !strstr(source, "(?") && !strstr(source, ":raw")))
        return false;
    AUTO_FREE char *filled =
        placeholder_expand(source, metric->path ? TEXT_PLAIN : TEXT_PATTERN,
                           &(struct placeholders){values, "1", "run"}, IGNORED);
    if (!filled || metric->path)
        return filled && path_is_family(filled);
    struct pattern *pattern = pattern_compile(filled, IGNORED);
    bool is_family = pattern && pattern_is_family(pattern);
    pattern_destroy(pattern);
    return is_family;
}

const char *member_of(const char *name, const char *family)
{
    size_t length = strlen(family);
    bool belongs = strncmp(name, family, length) == 0 && name[length] == '.' && name[length + 1];
    return belongs ? name + length + 1 : NULL;
}

const struct metric_definition *metric_giving(const struct spec *spec, const char *name)
{
    FOR_EACH (metric, spec->metrics)
        if (string_equals(metric->name, name) ||
            (member_of(name, metric->name) && metric_is_family(metric, spec->values)))
            return metric;
    return NULL;
}

static bool definitions_agree(const struct metric_definition *a, const struct metric_definition *b)
{
    return string_equals(a->pattern, b->pattern) && string_equals(a->path, b->path) &&
           string_equals(a->expression, b->expression) && a->skip == b->skip &&
           string_equals(a->from ? a->from : "stdout", b->from ? b->from : "stdout") &&
           (a->take ? a->take : TAKE_LAST) == (b->take ? b->take : TAKE_LAST);
}

bool metric_is_read_alike(const struct spec *spec, const struct spec *other, const char *name)
{
    const struct metric_definition *own = metric_giving(spec, name);
    const struct metric_definition *theirs = metric_giving(other, name);
    if (!own || !theirs)
        return true;
    FOR_EACH (used, spec->metrics) {
        const struct metric_definition *twin = FIND(other->metrics, used->name);
        if (own->expression && twin && strstr(own->expression, used->name) &&
            !(definitions_agree(used, twin) && string_equals(used->unit, twin->unit)))
            return false;
    }
    return definitions_agree(own, theirs);
}

struct metric_traits member_traits(const struct metric_traits *family, const char *name)
{
    struct metric_traits member = *family;
    member.name = name;
    member.family = family->name;
    member.is_family = false;
    member.shown_units = (struct texts){0};
    return member;
}

bool metric_gives_same_values(struct metric_definition one, struct metric_definition other)
{
    one.better = other.better;
    one.total = other.total;
    one.quiet = other.quiet;
    AUTO_FREE char *first = record_dump(metric_definition, &one);
    AUTO_FREE char *second = record_dump(metric_definition, &other);
    return string_equals(first, second);
}
