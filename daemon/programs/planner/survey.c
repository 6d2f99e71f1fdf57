#include "planner/survey.h"
#include "core/syntax/bridge.h" /* BRIDGE */

#include "campaign/files.h"
#include "core/definition/document.h"
#include "core/plan/request.h"
#include "formats/hostfile.h"
#include "model/codec.h"

#include <unistd.h>

enum {
    LARGEST_HOSTFILE = 16 * 1024 * 1024,
    /* Each is a question to a controller that serves the whole site. Any further request that
     * it refuses fails when its job is submitted. */
    MOST_CHECKED_REQUESTS = 16,
};

struct answer {
    int outcome;
    struct site site;
    struct error error;
};

static int ask(const struct survey *survey, json_object *where, struct site *site,
               struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct resource_request typed; /* BRIDGE */
    record_decode(resource_request, &typed, where, &arena, err);
    static struct arena kept;
    if (survey->scheduler->planner->survey(survey->scheduler, &typed, &kept, site, err) < 0)
        return -1;
    if (!field(where, "hostfile"))
        return 0;
    AUTO_FREE char *path = path_join(survey->base, field_text(where, "hostfile"));
    AUTO_TEXT struct text contents = {0};
    if (file_read(path, 0, LARGEST_HOSTFILE, &contents, err) < 0) {
        err->kind = ERROR_INVALID;
        return -1;
    }
    return hostfile_read(text_string(&contents), site, err);
}

int survey_site(struct survey *survey, json_object *where, struct site *site, struct error *err)
{
    request_join_exclusions(where);
    AUTO_FREE char *question = xstrdup(json_dump(where));
    if (!field(survey->sites, question)) {
        struct answer *fresh = xcalloc(1, sizeof *fresh);
        fresh->outcome = ask(survey, where, &fresh->site, &fresh->error);
        json_object_set_userdata(put(survey->sites, question, json_object_new_object()), fresh,
                                 json_object_free_userdata);
    }
    const struct answer *answer = json_object_get_userdata(field(survey->sites, question));
    *site = answer->site;
    if (answer->outcome < 0)
        *err = answer->error;
    return answer->outcome;
}

static int check_request(const struct survey *survey, const struct plan *plan,
                         const struct configuration *first, struct error *err)
{
    json_object *request = list_item(field(plan->settings, "requests"), (size_t)first->group);
    AUTO_ARENA struct arena arena = {0};
    struct resource_request typed; /* BRIDGE */
    record_decode(resource_request, &typed, request, &arena, err);
    if (!survey->scheduler->planner->check ||
        survey->scheduler->planner->check(survey->scheduler, &typed, err) == 0 ||
        err->kind != ERROR_INVALID)
        return 0;
    json_object *definition = first->sweep->definition;
    json_object *slurm = field(definition, "slurm");
    return document_blame(slurm ? slurm : definition, first->point->name, err);
}

static int check_fingerprints(const struct configuration *configuration, struct error *err)
{
    json_object *spec = configuration->spec;
    json_object *paths = field(spec, "fingerprint");
    if (field(spec, "setup") || field(spec, "build") || field(spec, "in_script"))
        return 0;
    for (size_t i = 0; i < list_length(paths); i++)
        if (access(list_text(paths, i), R_OK) < 0)
            return document_fault(
                field(configuration->sweep->definition, "fingerprint"), err,
                "fingerprint: cannot read %s; correct the path, which starts at the campaign file",
                list_text(paths, i));
    return 0;
}

static int check_launch(const struct plan *plan, const struct configuration *configuration,
                        struct preview *preview, struct error *err)
{
    json_object *definition = configuration->sweep->definition;
    const char *key = "command";
    AUTO_ARENA struct arena arena = {0};
    struct warning_list warnings = {0};
    int outcome =
        preview_check(preview, VIEW(spec, configuration->spec), &arena, &warnings, &key, err);
    add_warnings(plan->warnings, warnings);
    if (outcome == 0)
        return check_fingerprints(configuration, err);
    err->kind = ERROR_INVALID;
    return document_blame(field(definition, field(definition, key) ? key : "command"), key, err);
}

static int check_and_pin(const struct plan *plan, const struct configuration *configuration,
                         struct preview *preview, struct snapshot *snapshot, struct error *err)
{
    json_object *spec = configuration->spec;
    if (field_bool(spec, "baseline"))
        return snapshot_add_twin(snapshot, preview, VIEW(spec, spec),
                                 VIEW(baseline, plan->baseline), err);
    if (check_launch(plan, configuration, preview, err) < 0)
        return -1;
    const char *key = NULL;
    int outcome = snapshot_add(snapshot, preview, VIEW(spec, spec),
                               field_text(configuration->request, "script"), &key, err);
    if (VIEW(spec, spec)->script_inputs.items) {
        AUTO_JSON json_object *typed = record_encode(spec, VIEW(spec, spec));
        put_from(spec, "script_inputs", typed);
    }
    if (outcome == 0)
        return 0;
    err->kind = ERROR_INVALID;
    return document_blame(field(configuration->sweep->definition, key), key, err);
}

int survey_plan(const struct survey *survey, struct plan *plan, struct preview *preview,
                struct snapshot *snapshot, struct error *err)
{
    const struct surroundings *surroundings = plan->sweeps[0].surroundings;
    /* The scheduler would only say again what is known to be missing. */
    int checks_left = list_length(surroundings->obstacles) ? 0 : MOST_CHECKED_REQUESTS;
    int groups = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const struct configuration *configuration = &plan->configurations[i];
        if (check_and_pin(plan, configuration, preview, snapshot, err) < 0 &&
            surroundings_lack(surroundings, err) < 0)
            return -1;
        add_warnings(plan->warnings, *snapshot->warnings);
        snapshot->warnings->count = 0;
        if (configuration->group == groups && groups++ < checks_left &&
            check_request(survey, plan, configuration, err) < 0 &&
            surroundings_lack(surroundings, err) < 0)
            return -1;
    }
    return 0;
}
