#include "planner/answer.h"
#include "core/syntax/bridge.h" /* BRIDGE */

#include "core/decisions/contest.h"
#include "core/profile/settings.h"

#include <string.h>

static json_object *begin_answer(const struct plan *plan, json_object *definition)
{
    json_object *answer = json_object_new_object();
    put_text(answer, "experiment", field_text(definition, "name"));
    put_text(answer, "scheduler", plan->scheduler);
    return answer;
}

/* By way of a list, since an object keeps the text of its own last dump. */
static void append_line(struct text *lines, json_object *value)
{
    AUTO_JSON json_object *list = json_object_new_array_ext(1);
    list_add(list, json_object_get(value));
    const char *dump = json_dump(list);
    text_append_bytes(lines, dump + 1, strlen(dump) - 2);
    text_append_char(lines, '\n');
}

json_object *answer_for_storing(const struct plan *plan, json_object *definition,
                                json_object *files, struct text *lines)
{
    json_object *answer = begin_answer(plan, definition);
    put(answer, "definition", json_object_get(definition));
    put(answer, "files", json_object_get(files));
    put_int(answer, "builds", plan->build_count);
    put(answer, "settings", json_object_get(plan->settings));
    put(answer, "warnings", json_object_get(plan->warnings));
    for (size_t i = 0; i < plan->count; i++) {
        const struct configuration *configuration = &plan->configurations[i];
        AUTO_JSON json_object *entry = rule_to_json(configuration->rule);
        put_from(entry, "name", configuration->spec);
        put_from(entry, "key", configuration->spec);
        put_int(entry, "profiles", profile_runs(configuration->spec));
        put_int(entry, "group", configuration->group);
        put_int(entry, "build", configuration->build);
        put_number(entry, "cores", configuration->cores);
        put_int(entry, "warmups", field_int(configuration->spec, "warmup", 0));
        put_int(entry, "series", configuration->series);
        put_number(entry, "scale", configuration->scale);
        put_int(entry, "reference", configuration->reference);
        put_int(entry, "ranking", configuration->ranking);
        append_line(lines, entry);
        append_line(lines, configuration->spec);
    }
    return answer;
}

static void add_run_counts(const struct plan *plan, json_object *answer)
{
    enum goal_kind goal = contest_from_json(plan->settings).goal;
    struct rule afresh = rule_from_json(field(plan->configurations[0].spec, "afresh"));
    int64_t least = progress_goal(&(struct progress){0}, afresh);
    int64_t most = afresh.runs;
    int64_t profiled = 0;
    for (size_t i = 0; i < plan->count; i++) {
        least += progress_goal(&(struct progress){0}, plan->configurations[i].rule);
        most += contest_most_runs(goal, plan->configurations[i].rule.runs);
        profiled += profile_runs(plan->configurations[i].spec);
    }
    json_object *runs = put(answer, "runs", json_object_new_object());
    put_int(runs, "min", least);
    put_int(runs, "max", most);
    if (profiled)
        put_int(runs, "profiled", profiled);
}

static void add_jobs(const struct plan *plan, json_object *answer)
{
    json_object *requests = field(plan->settings, "requests");
    json_object *jobs = put(answer, "jobs", json_object_new_array());
    for (size_t i = 0; i < list_length(requests); i++) {
        json_object *job = list_add(jobs, json_object_new_object());
        put_int(job, "id", (int64_t)i + 1);
        put(job, "request", json_object_get(list_item(requests, i)));
    }
    for (size_t i = 0; i < plan->count; i++) {
        json_object *job = list_item(jobs, (size_t)plan->configurations[i].group);
        put_number(job, "cores", plan->configurations[i].cores);
        int allocations = rule_allocations(plan->configurations[i].rule);
        if (allocations > field_int(job, "allocations", 0))
            put_int(job, "allocations", allocations);
        put_int(job, "configurations", field_int(job, "configurations", 0) + 1);
    }
}

json_object *answer_for_dry_run(const struct plan *plan, json_object *definition,
                                struct preview *preview, struct text *lines, struct error *err)
{
    static const char *const shown[] = {
        "name",           "key",     "variant",       "parameters", "nodes", "ranks",
        "ranks_per_node", "threads", "gpus_per_rank", "description"};
    AUTO_JSON json_object *answer = begin_answer(plan, definition);
    put_from(answer, "primary", plan->settings);
    put_from(answer, "scaling", plan->settings);
    put_from(answer, "description", plan->settings);
    put_from(answer, "past_result", plan->settings);
    put_from(answer, "goal", plan->settings);
    put_from(answer, "budget", plan->settings);
    add_run_counts(plan, answer);
    put(answer, "configurations", json_object_new_array());
    for (size_t i = 0; i < plan->count; i++) {
        const struct configuration *configuration = &plan->configurations[i];
        AUTO_JSON json_object *entry = json_object_new_object();
        for (size_t j = 0; j < COUNT_OF(shown); j++)
            put_from(entry, shown[j], configuration->spec);
        int reference = configuration->reference;
        put_text(entry, "reference",
                 reference < 0 ? NULL : field_text(plan->configurations[reference].spec, "name"));
        put(entry, "repetitions", rule_to_json(configuration->rule));
        if (field(configuration->spec, "afresh"))
            put_from(entry, "afresh", configuration->spec);
        put_from(entry, "profile", configuration->spec);
        put_int(entry, "warmup", field_int(configuration->spec, "warmup", 0));
        put_int(entry, "job", configuration->group + 1);
        AUTO_ARENA struct arena arena = {0};
        struct launch_preview launch;
        if (preview_describe(preview, VIEW(spec, configuration->spec), &arena, &launch, err) < 0)
            return NULL;
        AUTO_JSON json_object *described = record_encode(launch_preview, &launch);
        json_object_object_foreach (described, key, value)
            put(entry, key, json_object_get(value));
        append_line(lines, entry);
    }
    add_jobs(plan, answer);
    json_object *obstacles = plan->sweeps[0].surroundings->obstacles;
    put_bool(answer, "runnable", list_length(obstacles) == 0);
    json_object *warnings = put(answer, "warnings", json_object_get(plan->warnings));
    for (size_t i = 0; i < list_length(obstacles); i++)
        list_add(warnings, json_object_get(list_item(obstacles, i)));
    return json_object_get(answer);
}
