#include "formats/intel/vtune_options.h"

#include <string.h>

struct option {
    const char *id;
    const char *usual;
    const char *spelling; /* the value follows one that ends in = */
};

static const struct option options[] = {
    {"allowMultipleRuns", "false", "-allow-multiple-runs"},
    {"analyzeKvmGuest", "false", "-analyze-kvm-guest"},
    {"analyzeSystemWide", "false", "-analyze-system"},
    {"cpuMask", "", "-cpu-mask="},
    {"customCollector", "", "-custom-collector="},
    {"dataLimit", "1000", "-data-limit="},
    {"finalizationMode", "fast", "-finalization-mode="},
    {"followChild", "true", "-no-follow-child"},
    {"followChildStrategy", "", "-strategy="},
    {"kvmGuestKallsyms", "", "-kvm-guest-kallsyms="},
    {"kvmGuestModules", "", "-kvm-guest-modules="},
    {"mrteMode", "auto", "-mrte-mode="},
    {"targetDurationType", "short", "-target-duration-type="},
    {"targetRingBuffer", "0", "-ring-buffer="},
    {"wrapperScriptPath", "", "-wrapper-script-path="},
    /* These have no option. */
    {"goodFastFrameThreshold", "100", NULL},
    {"slowGoodFrameThreshold", "40", NULL},
};

static bool is_on(const char *value)
{
    return string_equals(value, "true") || string_equals(value, "1");
}

/* What changes the meaning of other settings. */
struct circumstances {
    bool ring;
    bool old; /* a release without modes of finalization, whose usual data limit was 500 */
};

/* Whether a setting says nothing, or nothing that its option would. */
static bool is_moot(struct circumstances given, const char *id, const char *value)
{
    if (string_equals(id, "targetRingBuffer"))
        return !given.ring;
    if (string_equals(id, "dataLimit"))
        return given.ring || (given.old && string_equals(value, "500"));
    /* A profiled run gets -trace-mpi wherever it needs that. */
    return string_equals(id, "traceMpi") || string_equals(id, "enableRing") ||
           string_equals(id, "targetType");
}

static void read_setting(struct draft *draft, const char *id, const char *value)
{
    const struct option *option = &(const struct option){id, "", NULL};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (string_equals(options[i].id, id))
            option = &options[i];
    bool flag = string_equals(option->usual, "true") || string_equals(option->usual, "false");
    if (!*value ||
        (flag ? is_on(value) == is_on(option->usual) : string_equals(value, option->usual)))
        return;
    if (!option->spelling) {
        draft_warn(draft, "ignored", "%s is ignored: no option of vtune is known for it", id);
        return;
    }
    AUTO_FREE char *word = xformat("%s%s", option->spelling, flag ? "" : value);
    draft_add(draft, "profile.args", word);
}

/* An item is KIND:FLAGS=DIRECTORY. */
static void read_search_directories(struct draft *draft, const struct bag *list)
{
    for (const struct bag *item = list ? list->first : NULL; item; item = item->next) {
        const char *value = bag_text(item, bag_at(item, "value") ? "value" : "");
        const char *equals = strchr(value, '=');
        AUTO_FREE char *word =
            xformat("-%ssearch-dir=%s", string_starts(value, "src:") ? "source-" : "",
                    equals ? equals + 1 : value);
        if (*value)
            draft_add(draft, "profile.args", word);
    }
}

void vtune_read_options(struct draft *draft, const struct bag *workload)
{
    if (is_on(bag_text(workload, "launch_app.start_paused")))
        draft_add(draft, "profile.args", "-start-paused");
    read_search_directories(draft, bag_at(workload, "search_directories"));
    const struct bag *context = bag_at(workload, "context");
    struct circumstances given = {is_on(bag_setting(context, "enableRing")),
                                  !bag_setting(context, "finalizationMode")};
    AUTO_JSON json_object *seen = json_object_new_object();
    for (const struct bag *item = context ? context->first : NULL; item; item = item->next) {
        const char *id = bag_text(item, "id");
        const char *value = bag_text(item, "value");
        draft->line = item->line;
        if (id && field(seen, id))
            draft_warn(draft, "ignored", "%s is given again, and only the first counts", id);
        else if (id && value && !is_moot(given, id, value))
            read_setting(draft, id, value);
        put_bool(seen, id ? id : "", true);
    }
    draft->line = workload->line;
}
