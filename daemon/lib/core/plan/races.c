/* races.c - divide the configurations into races, by goal.per. */
#include "core/plan/steps.h"

#include "core/syntax/selector.h"

/* What users call the size of their problem. */
static const char problem_names[] = "size n nx ny nz problem problem_size input case mesh atoms "
                                    "cells elements particles steps";

static void suggest_races(struct plan *plan)
{
    FOR_EACH (sweep, plan->sweeps)
        FOR_EACH (name, sweep->varying)
            if (sweep->varying.count + (plan->sweeps.count > 1) > 1 &&
                string_is_listed(*name, strlen(*name), problem_names))
                plan_warn_once(plan, "one-race",
                               "one race takes in all values of %s, so if those are different "
                               "problems, the smallest wins; for a winner for each, write goal: "
                               "{kind: best, per: [%s]}",
                               *name, *name);
}

static int check_name(const struct plan *plan, json_object *node, const char *name,
                      struct error *err)
{
    const struct configuration *lacking = NULL;
    bool known = false;
    FOR_EACH (member, plan->configurations) {
        bool has = text_named(member->point->values, name);
        known |= has;
        lacking = lacking || has ? lacking : member;
    }
    if (!lacking)
        return 0;
    if (known)
        return document_fault(node, err,
                              "goal.per: %.200s has no '%s', so it belongs to no race; give each "
                              "variant that parameter",
                              lacking->spec.name, name);
    AUTO_STRINGS struct strings names = {0};
    FOR_EACH (value, lacking->point->values)
        strings_add(&names, value->name);
    strings_sort(&names);
    AUTO_FREE char *choices = strings_join(&names, ", ");
    return document_fault(node, err, "goal.per: '%.200s' is no parameter; use some of %.400s", name,
                          choices);
}

int races_form(struct plan *plan, json_object *definition, struct error *err)
{
    json_object *per = document_at(definition, "goal.per");
    AUTO_STRINGS struct strings names = {0};
    for (struct branch each = {0}; document_next(per, &each);) {
        const char *name = parameter_name(document_text(each.node));
        if (strings_contain(&names, name))
            continue;
        if (check_name(plan, each.node, name, err) < 0)
            return -1;
        strings_add(&names, name);
    }
    if (!per)
        suggest_races(plan);
    AUTO_TABLE struct counts numbers = {0};
    FOR_EACH (member, plan->configurations) {
        AUTO_FREE char *race = configuration_name(NULL, texts_of(&names), member->point->values);
        long long *number = TABLE_PUT(&numbers, race);
        plan->settings.goal.challengers += *number > 0;
        *number = *number ? *number : (long long)TABLE_COUNT(numbers);
        member->ranking = (int)*number - 1;
        member->reference = -1;
        member->spec.race = names.count ? arena_text(plan->arena, race) : NULL;
        member->spec.afresh = member->rule;
    }
    if (names.count && !plan->settings.goal.challengers)
        return document_fault(per, err,
                              "goal.per: that leaves each configuration in a race of its own; name "
                              "only what sets the problem, and not what is to be tuned");
    return 0;
}
