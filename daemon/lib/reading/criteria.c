#include "reading/criteria.h"

#include "core/definition/metric.h"
#include "reading/computed.h"
#include "reading/told_ranks.h"

static int compile_expectations(struct texts patterns, bool forbidden,
                                const struct placeholders *placeholders, struct arena *arena,
                                struct expectations *compiled, struct error *err)
{
    FOR_EACH (text, patterns) {
        const char *source =
            arena_keep(arena, placeholder_expand(*text, TEXT_PATTERN, placeholders, err));
        struct pattern *pattern = source ? pattern_compile(source, err) : NULL;
        if (!pattern)
            return error_prefix(err, "expect");
        *APPEND(arena, compiled) = (struct expectation){source, pattern, forbidden};
    }
    return 0;
}

int criteria_compile(const struct spec *spec, const struct placeholders *placeholders,
                     struct arena *arena, struct criteria *criteria, struct error *err)
{
    criteria->spec = spec;
    struct expectations *texts = &criteria->expectations;
    struct expectations *ranks = &criteria->rank_patterns;
    struct rank_check check = expect_rank_check(&spec->expect);
    if (compile_expectations(spec->expect.absent, true, placeholders, arena, texts, err) < 0 ||
        compile_expectations(spec->expect.output, false, placeholders, arena, texts, err) < 0 ||
        compile_expectations(check.count, false, placeholders, arena, ranks, err) < 0 ||
        compile_expectations(check.unless, true, placeholders, arena, ranks, err) < 0)
        return -1;
    FOR_EACH (definition, spec->metrics) {
        struct metric *metric = APPEND(arena, &criteria->metrics);
        if (metric_compile(definition, placeholders, arena, metric, err) < 0)
            return -1;
        metric->primary = spec->primary;
    }
    return 0;
}

void criteria_free(struct criteria *criteria)
{
    FOR_EACH (metric, criteria->metrics) {
        pattern_destroy(metric->pattern);
        pattern_destroy(metric->widened);
    }
    FOR_EACH (expectation, criteria->expectations)
        pattern_destroy(expectation->pattern);
    FOR_EACH (expectation, criteria->rank_patterns)
        pattern_destroy(expectation->pattern);
    evaluator_free(&criteria->evaluator);
}

bool expect_accepts(const struct expect *expect, int exit_status)
{
    FOR_EACH (accepted, expect->status)
        if (*accepted == exit_status)
            return true;
    return !expect->status.count && exit_status == 0;
}

static int explain_lack_of_primary(const struct criteria *criteria, struct findings *findings,
                                   struct error *err)
{
    const char *primary = criteria->spec->primary;
    AUTO_STRINGS struct strings names = {0};
    FOR_EACH (sample, findings->metrics)
        strings_add(&names, sample->name);
    const char *nearest = strings_nearest(&names, primary);
    error_record(err, ERROR_INVALID,
                 "the run gave no value for %s, the primary metric; choose another as "
                 "`primary`%s%s",
                 primary, nearest ? ", such as " : "", nearest ? nearest : "");
    FOR_EACH (metric, criteria->metrics)
        if (metric->is_family && member_of(primary, metric->definition->name))
            *APPEND(findings->arena, &findings->misreadings) =
                (struct misreading){.kind = MISREAD_PRIMARY,
                                    .source = primary,
                                    .text.fd = -1,
                                    .cause = ERROR_NOT_FOUND,
                                    .message = arena_text(findings->arena, err->message)};
    return -1;
}

int criteria_judge(struct criteria *criteria, const struct run_evidence *evidence,
                   struct findings *findings, struct error *err)
{
    computed_add(&criteria->evaluator, criteria->spec, evidence->ranks, findings);
    told_ranks_judge(&criteria->spec->expect, evidence->launched, findings);
    if (!expect_accepts(&criteria->spec->expect, evidence->exit_status))
        return error_set(err, ERROR_INVALID, "the command failed with exit status %d",
                         evidence->exit_status);
    FOR_EACH (misreading, findings->misreadings)
        if (misreading_counts(misreading))
            return error_set(err, misreading->cause, "%s", misreading->message);
    return FIND(findings->metrics, criteria->spec->primary)
               ? 0
               : explain_lack_of_primary(criteria, findings, err);
}
