#include "api/answers/naming.h"

#include "campaign/clock.h"
#include "campaign/units.h"
#include "core/syntax/selector.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/configurations.h"
#include "store/upkeep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int find_earlier(struct store *store, struct campaign_filter filter, const char *qualifier,
                        int64_t *id, struct error *err)
{
    const char *name = filter.experiment ? filter.experiment : "the daemon";
    double age = 0;
    if (string_equals(qualifier, "previous")) {
        filter.before = *id;
        error_set(err, ERROR_NOT_FOUND, "%s has no campaign before %lld", name, (long long)*id);
    } else if (qualifier[strspn(qualifier, "0123456789.")] && parse_duration(qualifier, &age)) {
        filter.created_by = fmax(clock_now() - age, 1);
        error_set(err, ERROR_NOT_FOUND, "%s has no campaign that is %.100s old", name, qualifier);
    } else {
        filter.tag = qualifier;
        error_set(err, ERROR_NOT_FOUND, "%s has no campaign with the tag '%.200s'", name,
                  qualifier);
    }
    *id = store_find_campaign(store, &filter);
    return *id ? 0 : -1;
}

int campaign_named(struct store *store, const char *name, int64_t *id, struct error *err)
{
    if (parse_integer(name, id))
        return *id > 0 ? 0 : error_set(err, ERROR_NOT_FOUND, "there is no campaign %s", name);
    const char *at = strchr(name, '@');
    AUTO_FREE char *experiment = xstrndup(name, at ? (size_t)(at - name) : strlen(name));
    struct campaign_filter filter = {.experiment =
                                         string_equals(experiment, "last") ? NULL : experiment};
    *id = store_find_campaign(store, &filter);
    if (!*id && !filter.experiment)
        return error_set(err, ERROR_NOT_FOUND, "there are no campaigns yet");
    if (!*id)
        return error_set(err, ERROR_NOT_FOUND,
                         "there is no campaign of an experiment named '%.200s'", experiment);
    return at ? find_earlier(store, filter, at + 1, id, err) : 0;
}

int configurations_among(struct store *store, int64_t campaign, const char *name, bool **chosen,
                         struct error *err)
{
    *chosen = NULL;
    if (!name || !*name)
        return 0;
    int count = store_workload(store, campaign).configurations;
    *chosen = xcalloc((size_t)count, sizeof **chosen);
    AUTO_JSON json_object *selector = selector_parse_json(name);
    bool any = false;
    for (int i = 0; i < count; i++) {
        AUTO_JSON json_object *spec = json_store_spec(store, campaign, i);
        (*chosen)[i] = string_equals(field_text(spec, "name"), name) ||
                       string_equals(field_text(spec, "key"), name) ||
                       selector_matches_json(selector, field(spec, "values"));
        any = any || (*chosen)[i];
    }
    if (any)
        return 0;
    AUTO_FREE char *example = store_configuration_name(store, campaign, 0);
    return error_set(err, ERROR_NOT_FOUND,
                     "campaign %lld has no configuration '%.200s'; its first is %s",
                     (long long)campaign, name, example ? example : "");
}

int configurations_named(struct request *request, const char *name, bool **chosen,
                         struct error *err)
{
    return configurations_among(request->store, request->campaign.id, name, chosen, err);
}

int metric_named(const struct campaign *campaign, const char **name, struct error *err)
{
    json_object *metrics = field(campaign->settings_json, "metrics");
    *name = *name ? *name : field_text(campaign->settings_json, "primary");
    if (field(metrics, *name))
        return 0;
    AUTO_TEXT struct text known = {0};
    json_object_object_foreach (metrics, metric, traits) {
        (void)traits;
        text_printf(&known, "%s%s", known.length ? ", " : "", metric);
    }
    return error_set(err, ERROR_INVALID, "there is no metric '%.200s'; campaign %lld has %.700s",
                     *name, (long long)campaign->id, text_string(&known));
}

bool metrics_agree(json_object *traits, json_object *other)
{
    return traits && other &&
           string_equals(field_text(traits, "unit"), field_text(other, "unit")) &&
           string_equals(field_text(traits, "better"), field_text(other, "better"));
}

int run_named(struct request *request, const char *name, struct json_run *run, struct error *err)
{
    int64_t id = 0;
    int64_t campaign = request->campaign.id;
    if (parse_integer(name, &id) && json_store_run(request->store, campaign, id, run))
        return 0;
    return error_set(err, ERROR_NOT_FOUND, "campaign %lld has no run %.100s; it has %lld so far",
                     (long long)campaign, name,
                     (long long)store_last_run(request->store, campaign));
}

int check_unpruned(struct request *request, int job, struct error *err)
{
    if (job > store_pruned_job(request->store, request->campaign.id))
        return 0;
    return error_set(err, ERROR_NOT_FOUND,
                     "the logs and artifacts of campaign %lld have been pruned, up to its job %d; "
                     "its results remain",
                     (long long)request->campaign.id,
                     store_pruned_job(request->store, request->campaign.id));
}
