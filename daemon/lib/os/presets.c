#include "os/presets.h"

#include "campaign/process.h"

/* A home directory may hang. */
enum { LISTING_SECONDS = 30 };

int presets_ask(const char *planner, struct arena *arena, struct preset_catalogue *catalogue,
                struct error *err)
{
    struct process_request call = {.argv = (char *[]){(char *)planner, PRESETS_OPTION, NULL},
                                   .deadline = LISTING_SECONDS};
    AUTO_FREE char *answer = process_answer(&call, err);
    return answer ? record_parse(preset_catalogue, catalogue, answer, arena, err) : -1;
}
