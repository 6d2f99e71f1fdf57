/* reports.c - what profilers write, through each reader and on to the replies.
 * Links: profilers */
#include "fuzz.h"

#include "core/profile/merge.h"
#include "profilers/tool.h"

#include <string.h>

/* As the journal and the store do it. */
static void pass_on(const struct record *record, void *value, size_t limit, struct arena *arena)
{
    AUTO_FREE char *text = dump_record(record, value);
    REQUIRE(strlen(text) <= limit);
    struct error err;
    REQUIRE(parse_record(record, value, text, arena, &err) == 0);
}

static void serve(const struct tool_report *report)
{
    struct arena *arena = report->arena;
    struct digest *digest = digest_create(arena, report->settings);
    FOR_EACH (rank, report->ranks)
        digest_add(digest, rank);
    if (!report->ranks.count)
        digest_add(digest, report->recording);
    struct run_digest run = digest_finish(digest, TOOL_PERF, 1);
    pass_on(TYPED(run_profile, run.profile), LARGEST_PROFILE, arena);
    pass_on(TYPED(run_stacks, run.stacks), LARGEST_STACKS, arena);

    struct profile_functions profile = BLANK(profile_functions);
    struct profile_stacks stacks = {0};
    AUTO_TEXT struct text folded = {0};
    profile_merge(arena, (struct run_profile_list){run.profile, .count = 1}, &profile);
    profile_loss(arena, &profile, &profile, 2);
    profile_merge_stacks(arena, (struct run_stacks_list){run.stacks, .count = 1}, &stacks);
    profile_fold(&stacks, NULL, &folded);
    size_t lines = 0;
    for (const char *at = text_string(&folded); *at; at++)
        lines += *at == '\n';
    REQUIRE(lines == stacks.stacks.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const tool_reader readers[] = {perf_script_read, perf_stat_read, function_table_read,
                                          vtune_summary_read, itc_protocol_read};
    struct profile_settings settings = {
        .events = {(const char *[]){"cycles", "task-clock"}, .count = 2}, .start = "1%"};
    struct error err;
    AUTO_TEXT struct text bytes = {0};
    text_append_bytes(&bytes, (const char *)data, size);
    for (size_t i = 0; size && i < COUNT_OF(readers); i++) {
        AUTO_FILE FILE *stream = fmemopen(bytes.data, size, "r");
        AUTO_RECORDING struct recording recording = BLANK(recording);
        AUTO_ARENA struct arena arena = {0};
        struct tool_report report = {&recording, &settings, .arena = &arena};
        if (readers[i](stream, &report, &err) == 0)
            serve(&report);
    }
    return 0;
}
