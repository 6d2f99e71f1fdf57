#include "reading/kept.h"

#include <sys/param.h>

struct result_text kept_text_open(const struct kept_text *kept, int fd, struct arena *arena)
{
    int64_t before = MAX(kept->unsure, 0) + kept->earlier;
    struct result_text text = {.name = kept->name,
                               .part = {fd, kept->part.offset + before, kept->part.length - before},
                               .unsure = kept->unsure,
                               .earlier = {fd, kept->part.offset, kept->earlier},
                               .may_be_anew = kept->may_be_anew,
                               .is_late = kept->late};
    if (kept->fault) {
        struct error *fault = arena_new(arena, struct error);
        error_record(fault, kept->unwritten ? ERROR_NOT_FOUND : ERROR_CONFLICT, "%s", kept->fault);
        text.fault = fault;
    }
    return text;
}

struct result_texts kept_open(struct kept_text_list files, int fd, bool late, struct arena *arena)
{
    struct result_texts texts = {0};
    FOR_EACH (kept, files)
        if (kept->late == late)
            *APPEND(arena, &texts) = kept_text_open(kept, fd, arena);
    return texts;
}

int kept_status(const struct expect *expect, const struct run_details *details)
{
    FOR_EACH (status, details->statuses)
        if (!expect_accepts(expect, (int)*status))
            return (int)*status;
    return details->statuses.count ? (int)details->statuses.items[0] : details->exit_status;
}

int kept_launched(const struct spec *spec, const struct run_details *details)
{
    if (details->ranks || details->smallest_launch)
        return details->smallest_launch ? details->smallest_launch : details->ranks;
    /* Without a launcher, a program may make its ranks of threads. */
    return details->planned_ranks || spec->launcher.kind == LAUNCHER_NONE ? 0 : spec->ranks;
}
