/* Reads texts as the agent does, with a spec's keys given as JSON. */
#pragma once

#include "unit.h"

#include "campaign/files.h"
#include "reading/criteria.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

struct judgement {
    struct arena arena;
    struct findings findings;
    int outcome;
    struct error err;
};
#define AUTO_JUDGEMENT __attribute__((cleanup(judgement_free)))

static inline void judgement_free(struct judgement **run)
{
    arena_free(&(*run)->arena);
    free(*run);
}

/* The text lies between that of other runs, as in a job's log. The caller closes it. */
static inline struct excerpt among_others(const char *text)
{
    static const char other[] = "v=999\n";
    int fd = memfd_create("log", 0);
    AUTO_FREE char *log = xformat("%s%s%s", other, text, other);
    assert_int_equal(write_all(fd, log, strlen(log)), 0);
    return (struct excerpt){fd, (int64_t)strlen(other), (int64_t)strlen(text)};
}

/* JSON may have ' for ", and single backslashes. */
static inline struct spec spec_with(const char *keys, struct arena *arena)
{
    AUTO_TEXT struct text json = {0};
    text_append(&json,
                "{\"values\": {\"ranks\": \"4\", \"n\": \"10\"}, \"nodes\": 1, \"ranks\": 4, "
                "\"ranks_per_node\": 4, \"threads\": 1, \"base\": \"/\", \"primary\": "
                "\"time\", \"launcher\": {\"kind\": \"none\"}, ");
    for (; *keys; keys++)
        text_append(&json, *keys == '\'' ? "\"" : *keys == '\\' ? "\\\\" : (char[]){*keys, '\0'});
    text_append(&json, "}");
    struct spec spec;
    struct error err;
    if (record_parse(spec, &spec, json.data, arena, &err) < 0)
        fail_msg("%s", err.message);
    return spec;
}

/* The run took 2 s. */
static inline struct judgement *judge(const char *keys, const char *output)
{
    struct judgement *run = xcalloc(1, sizeof *run);
    struct spec spec = spec_with(keys, &run->arena);
    struct criteria criteria = {0};
    if (criteria_compile(&spec, &(struct placeholders){.values = spec.values}, &run->arena,
                         &criteria, &run->err) < 0)
        fail_msg("%s", run->err.message);
    struct run_evidence evidence = {.output = among_others(output)};
    run->findings = (struct findings){&run->arena, .wants_origins = true};
    findings_set(&run->findings, "time", 2);
    criteria_read(&criteria, &evidence, &run->findings);
    run->outcome = criteria_judge(&criteria, &evidence, &run->findings, &run->err);
    close_variable(&evidence.output.fd);
    criteria_free(&criteria);
    return run;
}

/* `values` are those beside `time`, as in "a=1 b=2.5". `error` is a part of the message, or NULL.
 */
static inline void assert_reads(const char *keys, const char *output, const char *values,
                                const char *error)
{
    AUTO_JUDGEMENT struct judgement *run = judge(keys, output);
    AUTO_TEXT struct text got = {0};
    FOR_EACH (sample, run->findings.metrics)
        if (!string_equals(sample->name, "time"))
            text_printf(&got, "%s%s=%.10g", got.length ? " " : "", sample->name, sample->value);
    const char *message = run->outcome < 0 ? run->err.message : NULL;
    if (!string_equals(text_string(&got), values) || !error != !message ||
        (error && !strstr(message, error)))
        fail_msg("%s gave \"%.300s\": %s", keys, text_string(&got), message ? message : "success");
}
