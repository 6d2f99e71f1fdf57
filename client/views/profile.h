/* profile.h - the tables of `profile`, from the replies that openapi.json describes. */
#pragma once

#include "campaign/json.h"
#include "display/page.h"

struct profile_choice {
    size_t functions;   /* how many to show */
    double least_share; /* of all the time, that one must have or have changed by */
    bool ranks, modules;
};

void view_profile(struct page *page, json_object *reply, struct profile_choice choice);
/* `results` are the campaign's, for the efficiency that its timed runs had. */
void view_profile_scaling(struct page *page, json_object *reply, json_object *results,
                          struct profile_choice choice);
void view_profile_diff(struct page *page, json_object *reply, struct profile_choice choice);
