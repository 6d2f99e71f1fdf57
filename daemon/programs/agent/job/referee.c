#include "agent/job/referee.h"

#include "core/decisions/contest.h"

#include <stdlib.h>

static int compare_positions(const void *position, const void *lease)
{
    return *(const int *)position - ((const struct lease *)lease)->position;
}

static struct entrant entrant_of(struct leases *leases, size_t index, bool races)
{
    const struct lease *lease = &leases->items[index];
    const struct lease *base =
        bsearch(&lease->reference, leases->items, leases->count, sizeof *lease, compare_positions);
    struct error ignored;
    AUTO_JSON json_object *spec = races ? lease_spec(leases, lease, &ignored) : NULL;
    return (struct entrant){
        .runs = {lease->samples, (size_t)lease->progress.done, NULL},
        .failed = lease->abandoned || lease->state == PROGRESS_GIVEN_UP,
        .base = base ? (size_t)(base - leases->items) : index,
        .afresh = rule_from_json(field(spec, "afresh")),
        .rule = lease->rule,
    };
}

void referee_next_stage(struct job *job)
{
    struct leases *leases = &job->leases;
    struct contest contest = contest_from_json(field(leases->header, "contest"));
    if (contest.goal == GOAL_NONE)
        return;
    for (size_t i = 0; i < leases->count; i++)
        if (lease_is_open(&leases->items[i]) && leases->items[i].state == PROGRESS_OPEN)
            return;
    AUTO_FREE struct entrant *entrants = xcalloc(leases->count, sizeof *entrants);
    for (size_t i = 0; i < leases->count; i++)
        entrants[i] = entrant_of(leases, i, contest.goal == GOAL_BEST);
    if (!contest_advance(contest, entrants, leases->count))
        return;
    /* One line, so that a torn journal cannot make a survivor look dropped. */
    json_object *event = journal_event("stage", -1);
    json_object *raised = put(event, "entrants", json_object_new_array());
    for (size_t i = 0; i < leases->count; i++) {
        if (!entrants[i].raised)
            continue;
        lease_set_rule(&leases->items[i], entrants[i].rule);
        put_int(list_add(raised, rule_to_json(entrants[i].rule)), "configuration",
                leases->items[i].position);
    }
    journal_write_json(&job->journal, event);
}
