/* presets.c - have campaign-plan read the presets, which are files. */
#include "api/handlers/handlers.h"

#include "core/definition/preset.h"
#include "os/presets.h"

#include <microhttpd.h>

struct inquiry {
    const char *planner;
    struct arena *arena; /* the request's, which waits meanwhile */
    struct preset_catalogue catalogue;
    int outcome;
    struct error error;
};

static void inquire(void *state)
{
    struct inquiry *inquiry = state;
    inquiry->outcome =
        presets_ask(inquiry->planner, inquiry->arena, &inquiry->catalogue, &inquiry->error);
}

static int reply_presets(struct request *request, struct error *err)
{
    const struct inquiry *inquiry = request->state;
    if (inquiry->outcome < 0) {
        *err = inquiry->error;
        return -1;
    }
    if (!request->arguments.count)
        return reply_record(request, MHD_HTTP_OK, preset_catalogue, &inquiry->catalogue);
    const struct preset *preset =
        preset_find(&inquiry->catalogue, request->arguments.items[0], (struct invocations){0}, err);
    return preset ? reply_record(request, MHD_HTTP_OK, preset, preset) : -1;
}

int get_presets(struct request *request, struct error *err)
{
    (void)err;
    struct inquiry *inquiry = request->state = arena_new(&request->arena, struct inquiry);
    *inquiry = (struct inquiry){.planner = request->engine->planner, .arena = &request->arena};
    return request_defer_planning(request, inquire, reply_presets);
}
