/* results.c - serve a campaign's figures, computed from its samples once for each generation. */
#include "api/routes.h"
#include "model/codec.h"

#include "api/answers/cache.h"
#include "api/answers/caveats.h"
#include "api/answers/naming.h"
#include "api/answers/status.h"
#include "api/answers/summaries.h"
#include "api/answers/verdicts.h"
#include "core/results/advice.h"
#include "core/results/finding.h"
#include "store/slow_nodes.h"

#include <math.h>

static json_object *planned_comparison(struct request *request, const struct readings *primary,
                                       const bool *chosen)
{
    if (!figures_are_duels(request->campaign.settings_json))
        return NULL;
    AUTO_PAIRS struct pairs pairs = pairs_planned(primary, chosen);
    return pairs.count ? verdicts_reply(request->store, primary, primary, &pairs,
                                        verdicts_threshold(&request->campaign))
                       : NULL;
}

static json_object *results_view(struct request *request, struct error *err)
{
    const struct campaign *campaign = &request->campaign;
    const char *metric = request_parameter(request, "metric");
    double efficiency = DEFAULT_EFFICIENCY;
    AUTO_FREE bool *chosen = NULL;
    if (metric_named(campaign, &metric, err) < 0 ||
        request_fraction(request, "efficiency", &efficiency, err) < 0 ||
        configurations_named(request, request_parameter(request, "configuration"), &chosen, err) <
            0)
        return NULL;
    AUTO_SUMMARIES struct summaries summaries = {0};
    summaries_load(&summaries, request, INFINITY);
    json_object *reply = summaries_heading(campaign);
    json_object *entries = put(reply, "configurations", json_object_new_array());
    for (size_t i = 0; i < summaries.loaded; i++)
        if (!chosen || chosen[i])
            list_add(entries, summaries_entry(&summaries, request, i, metric));
    put_number(reply, "efficiency_target", efficiency);
    put(reply, "advice", advice_for(entries, campaign->settings_json, efficiency));
    put(reply, "comparison", planned_comparison(request, &summaries.primary, chosen));
    put(reply, "warnings", json_object_new_array()); /* BRIDGE */
    struct warning_list lasting = lasting_warnings(request, &request->arena, WHOLE_CAMPAIGN);
    FOR_EACH (warning, lasting)
        list_add(field(reply, "warnings"), record_encode(warning, warning));
    warn_of_slow_nodes(field(reply, "warnings"),
                       put(reply, "slow_nodes", store_slow_nodes(request->store, campaign)));
    AUTO_FREE char *finding = finding_of_results(reply);
    put_text(reply, "finding", finding);
    return reply;
}

int get_results(struct request *request, struct error *err)
{
    return reply_cached(request, "results", results_view, err);
}
