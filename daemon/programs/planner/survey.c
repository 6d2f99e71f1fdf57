#include "planner/survey.h"

#include "campaign/files.h"
#include "formats/hostfile.h"
#include "planner/expression.h"

#include <string.h>
#include <unistd.h>

enum {
    LARGEST_TEXT_MIB = 1,
    LARGEST_TEXT = LARGEST_TEXT_MIB << 20,
    LARGEST_HOSTFILE = 16 * 1024 * 1024,
    /* Each is a question to a controller that serves the whole site. Any further request that
     * it refuses fails when its job is submitted. */
    MOST_CHECKED_REQUESTS = 16,
};

/* ---- The surroundings of planning ---- */

static char *evaluate(void *context, const char *expression, struct named_text_list values,
                      bool *is_boolean, struct error *err)
{
    struct survey *survey = context;
    if (!survey->evaluator)
        survey->evaluator = evaluator_create();
    return evaluator_run(survey->evaluator, expression, values, is_boolean, err);
}

/* The text has no BOM, and ends its lines in LF. */
static char *read_text(const char *path, struct error *err)
{
    AUTO_TEXT struct text bytes = {0};
    AUTO_TEXT struct text clean = {0};
    if (file_read(path, 0, LARGEST_TEXT + 1, &bytes, err) < 0)
        return NULL;
    const char *at = text_string(&bytes);
    if (bytes.length > LARGEST_TEXT) {
        error_set(err, ERROR_INVALID, "%s is larger than %d MiB; generate it in before_each", path,
                  LARGEST_TEXT_MIB);
        return NULL;
    }
    if (strlen(at) < bytes.length) {
        error_set(err, ERROR_INVALID, "%s is binary or UTF-16; save it as UTF-8", path);
        return NULL;
    }
    for (at += string_starts(at, "\xef\xbb\xbf") ? 3 : 0; *at; at++)
        if (!string_starts(at, "\r\n"))
            text_append_char(&clean, *at);
    AUTO_TEXT struct text valid = {0};
    text_append_utf8(&valid, text_string(&clean), clean.length);
    size_t same = 0;
    while (same < clean.length && clean.data[same] == valid.data[same])
        same++;
    if (same == clean.length)
        return xstrdup(text_string(&clean));
    error_set(err, ERROR_INVALID, "%s:%d is not UTF-8; save it as that", path,
              line_number(clean.data, clean.data + same));
    return NULL;
}

static const char *read_file(void *context, const char *path, struct error *err)
{
    struct survey *survey = context;
    if (TABLE_GET(survey->places, path))
        return survey->files.items[*TABLE_GET(survey->places, path)].value;
    AUTO_FREE char *whole = path_join(survey->base, path);
    const char *text = text_named(survey->recalled, path);
    if (!text)
        text = arena_keep(survey->arena, read_text(whole, err));
    if (!text) {
        err->kind = ERROR_INVALID;
        return NULL;
    }
    *TABLE_PUT(&survey->places, path) = (long long)survey->files.count;
    *APPEND(survey->arena, &survey->files) =
        (struct named_text){arena_text(survey->arena, path), text};
    return text;
}

struct site_answer {
    int outcome;
    struct site site;
    struct error error;
};

static int ask(const struct survey *survey, const struct resource_request *where,
               const char *hostfile, struct site *site, struct error *err)
{
    if (survey->scheduler->planner->survey(survey->scheduler, where, survey->arena, site, err) < 0)
        return -1;
    /* It may be the text in `where`, which the answer outlives. */
    site->partition = arena_text(survey->arena, site->partition);
    if (!hostfile)
        return 0;
    AUTO_FREE char *path = path_join(survey->base, hostfile);
    AUTO_TEXT struct text contents = {0};
    if (file_read(path, 0, LARGEST_HOSTFILE, &contents, err) < 0) {
        err->kind = ERROR_INVALID;
        return -1;
    }
    return hostfile_read(text_string(&contents), site, err);
}

static int describe(void *context, const struct resource_request *where, const char *hostfile,
                    struct site *site, struct error *err)
{
    struct survey *survey = context;
    AUTO_FREE char *nodes = record_dump(resource_request, where);
    AUTO_FREE char *question = xformat("%s%s", nodes, hostfile ? hostfile : "");
    struct site_answer *answer = TABLE_GET(survey->sites, question);
    if (!answer) {
        answer = TABLE_PUT(&survey->sites, question);
        answer->outcome = ask(survey, where, hostfile, &answer->site, &answer->error);
    }
    *site = answer->site;
    if (answer->outcome < 0)
        *err = answer->error;
    return answer->outcome;
}

struct surroundings survey_surroundings(struct survey *survey, bool dry_run)
{
    return (struct surroundings){survey,    evaluate, describe,
                                 read_file, dry_run,  .arena = survey->arena};
}

/* ---- The finished plan ---- */

static int check_request(const struct plan *plan, const struct configuration *first,
                         struct error *err)
{
    const struct planner_side *side = plan->scheduler->planner;
    const struct resource_request *request = &plan->settings.requests.items[first->group];
    if (!side->check || side->check(plan->scheduler, request, err) == 0 ||
        err->kind != ERROR_INVALID)
        return 0;
    const char *key = sweep_node(first->sweep, "slurm") ? "slurm" : "";
    return document_blame(sweep_node(first->sweep, key), first->point->name, err);
}

static int check_fingerprints(const struct configuration *configuration, struct error *err)
{
    const struct spec *spec = &configuration->spec;
    if (spec->setup || spec->build.id || spec->in_script)
        return 0;
    FOR_EACH (path, spec->fingerprint)
        if (access(*path, R_OK) < 0)
            return sweep_fault(
                configuration->sweep, "fingerprint", err,
                "fingerprint: cannot read %s; correct the path, which starts at the campaign file",
                *path);
    return 0;
}

static int check_and_pin(const struct plan *plan, struct configuration *configuration,
                         struct preview *preview, struct snapshot *snapshot, struct error *err)
{
    const struct sweep *sweep = configuration->sweep;
    struct spec *spec = &configuration->spec;
    if (spec->baseline)
        return snapshot_add_twin(snapshot, preview, spec, plan->baseline, err);
    const char *key = "command";
    if (preview_check(preview, spec, plan->arena, plan->warnings, &key, err) < 0) {
        err->kind = ERROR_INVALID;
        const char *given = field(sweep->definition, key) ? key : "command";
        return document_blame(field(sweep->definition, given), key, err);
    }
    if (check_fingerprints(configuration, err) < 0)
        return -1;
    key = NULL;
    if (snapshot_add(snapshot, preview, spec, configuration->request.script, &key, err) == 0)
        return 0;
    err->kind = ERROR_INVALID;
    return document_blame(field(sweep->definition, key), key, err);
}

int survey_plan(struct plan *plan, struct preview *preview, struct snapshot *snapshot,
                struct error *err)
{
    /* The scheduler would only say again what is known to be missing. */
    int checks_left = plan->surroundings->obstacles.count ? 0 : MOST_CHECKED_REQUESTS;
    int groups = 0;
    FOR_EACH (configuration, plan->configurations) {
        if (check_and_pin(plan, configuration, preview, snapshot, err) < 0 &&
            surroundings_lack(plan->surroundings, err) < 0)
            return -1;
        if (configuration->group == groups && groups++ < checks_left &&
            check_request(plan, configuration, err) < 0 &&
            surroundings_lack(plan->surroundings, err) < 0)
            return -1;
    }
    return 0;
}
