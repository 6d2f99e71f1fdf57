#include "planner/survey.h"

#include "campaign/files.h"
#include "formats/hostfile.h"
#include "profilers/profiler.h"
#include "reading/computed.h"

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
    return evaluator_run(&((struct survey *)context)->evaluator, expression, values, is_boolean,
                         err);
}

static int try_expressions(void *context, const struct spec *spec,
                           const struct metric_definition **culprit, struct error *err)
{
    return computed_check(&((struct survey *)context)->evaluator, spec, culprit, err);
}

/* The text has no BOM, and ends its lines in LF. */
static int read_text(const char *path, struct text *clean, struct error *err)
{
    AUTO_TEXT struct text bytes = {0};
    if (file_read(path, 0, LARGEST_TEXT + 1, &bytes, err) < 0)
        return -1;
    const char *at = text_string(&bytes);
    if (bytes.length > LARGEST_TEXT)
        return error_set(err, ERROR_INVALID, "%s is larger than %d MiB; generate it in before_each",
                         path, LARGEST_TEXT_MIB);
    if (strlen(at) < bytes.length)
        return error_set(err, ERROR_INVALID, "%s is binary or UTF-16; save it as UTF-8", path);
    for (at += string_starts(at, "\xef\xbb\xbf") ? 3 : 0; *at; at++)
        if (!string_starts(at, "\r\n"))
            text_append_char(clean, *at);
    AUTO_TEXT struct text valid = {0};
    text_append_utf8(&valid, text_string(clean), clean->length);
    for (size_t i = 0; i < clean->length; i++)
        if (clean->data[i] != valid.data[i])
            return error_set(err, ERROR_INVALID, "%s:%d is not UTF-8; save it as that", path,
                             line_number(clean->data, clean->data + i));
    return 0;
}

static const char *read_file(void *context, const char *path, struct error *err)
{
    struct survey *survey = context;
    if (map_get(survey->files, path))
        return map_get(survey->files, path);
    const char *recalled = text_named(survey->recalled, path);
    AUTO_FREE char *whole = path_join(survey->base, path);
    AUTO_TEXT struct text text = {0};
    if (recalled || read_text(whole, &text, err) == 0)
        return map_set(&survey->files, path, recalled ? recalled : text_string(&text));
    err->kind = ERROR_INVALID;
    return NULL;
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
    return (struct surroundings){survey,    evaluate, try_expressions,       describe,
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

/* Each check starts a few programs, and a sweep may vary the settings. */
enum { MOST_CHECKED_PROFILERS = 8 };

/* Whether the job will see what we see. */
static bool is_foreseeable(const struct spec *spec)
{
    static const char *const variables[] = {"PATH", "LD_LIBRARY_PATH", "VT_ROOT", "VT_SLIB_DIR"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (FIND(spec->environment, variables[i]))
            return false;
    const char *wrapper = spec->profile->wrapper;
    return !spec->setup && !spec->in_script &&
           !(wrapper && (spec->build.id || spec->directory || strstr(wrapper, "{{")));
}

static int check_profiler(struct plan *plan, const struct configuration *configuration,
                          char *const *environment, struct error *err)
{
    const struct profile_settings *settings = configuration->spec.profile;
    struct profiler_site site = {environment, plan->base, .arena = plan->arena};
    struct profiler_choice choice;
    bool chosen = profiler_choose(&site, settings, &choice, err) == 0;
    /* Login nodes often have other tools and other rights than compute nodes. */
    if (plan->scheduler->allocates) {
        if (choice.tool != settings->tool)
            plan_warn(plan, "profiler-not-here",
                      "each job checks its profiler before any timed run, but on this node %s",
                      chosen ? choice.obstacle : err->message);
        return 0;
    }
    if (!chosen) {
        document_blame(sweep_node(configuration->sweep, "profile"), "profile", err);
        return surroundings_lack(plan->surroundings, err);
    }
    FOR_EACH (warning, choice.warnings)
        *APPEND(plan->arena, plan->warnings) = *warning;
    return 0;
}

static int check_profilers(struct plan *plan, char *const *environment, struct error *err)
{
    FOR_EACH (each, plan->configurations)
        if (plan->scheduler->allocates && each->group && each->spec.profile &&
            each->spec.profile->artifacts.items && !each->spec.stage)
            plan_warn_once(
                plan, "artifacts-shared",
                "jobs that run at once in one directory may collect each other's "
                "`profile.artifacts`; have the tool write into $CAMPAIGN_PROFILE_DIR, or use "
                "`stage`");
    AUTO_TABLE struct text_set checked = {0};
    FOR_EACH (each, plan->configurations) {
        if (!each->spec.profile || !is_foreseeable(&each->spec) ||
            TABLE_COUNT(checked) == MOST_CHECKED_PROFILERS)
            continue;
        AUTO_FREE char *settings = record_dump(profile_settings, each->spec.profile);
        if (set_add(&checked, settings) && check_profiler(plan, each, environment, err) < 0)
            return -1;
    }
    return 0;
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
    return check_profilers(plan, snapshot->environment, err);
}
