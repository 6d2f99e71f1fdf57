#include "api/answers/naming.h"

#include "campaign/clock.h"
#include "campaign/units.h"
#include "core/definition/metric.h"
#include "core/syntax/selector.h"
#include "store/campaigns.h"
#include "store/configurations.h"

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
    AUTO_ARENA struct arena terms = {0};
    struct named_text_list selector = selector_parse(&terms, name);
    bool any = false;
    for (int i = 0; i < count; i++) {
        AUTO_ARENA struct arena arena = {0};
        const struct spec *spec = store_spec(store, &arena, campaign, i);
        (*chosen)[i] = spec && (string_equals(spec->name, name) || string_equals(spec->key, name) ||
                                selector_matches(selector, spec->values));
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

enum { LONGEST_LIST = 600 };

/* A family's members; or without one, all that is no member. The caller frees it. */
static char *list_metrics(const struct settings *settings, const char *family)
{
    struct text known = {0};
    size_t more = 0;
    FOR_EACH (metric, settings->metrics) {
        if (!string_equals(metric->family, family))
            continue;
        if (known.length > LONGEST_LIST)
            more++;
        else
            text_printf(&known, "%s%.100s%s", known.length ? ", " : "", metric->name,
                        metric->is_family ? " (a family)" : "");
    }
    if (more)
        text_printf(&known, " and %zu more", more);
    if (!known.length)
        text_append(&known, "no member of that family so far");
    return text_take(&known);
}

int metric_or_family_named(const struct campaign *campaign, const char **name, struct error *err)
{
    *name = *name ? *name : campaign->settings.primary;
    if (FIND(campaign->settings.metrics, *name))
        return 0;
    const char *family = NULL;
    FOR_EACH (metric, campaign->settings.metrics)
        family = metric->is_family && member_of(*name, metric->name) ? metric->name : family;
    AUTO_FREE char *known = list_metrics(&campaign->settings, family);
    return error_set(err, ERROR_INVALID, "there is no metric '%.200s'; campaign %lld has %s", *name,
                     (long long)campaign->id, known);
}

int metric_named(const struct campaign *campaign, const char **name, struct error *err)
{
    if (metric_or_family_named(campaign, name, err) < 0)
        return -1;
    if (!FIND(campaign->settings.metrics, *name)->is_family)
        return 0;
    AUTO_FREE char *known = list_metrics(&campaign->settings, *name);
    return error_set(err, ERROR_INVALID,
                     "'%s' is a family, and this needs one of its members; campaign %lld has %s",
                     *name, (long long)campaign->id, known);
}

int run_named(struct request *request, const char *name, struct run *run, struct error *err)
{
    int64_t id = 0;
    int64_t campaign = request->campaign.id;
    if (parse_integer(name, &id) && store_run(request->store, &request->arena, campaign, id, run))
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
