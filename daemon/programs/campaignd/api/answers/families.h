/* families.h - the tables of a campaign's families, and how much of them a reply holds. */
#pragma once

#include "api/answers/summaries.h"

/* Unless it is asked for, a family is cut to what a reader takes in, and to little work. */
struct family_choice {
    const bool *chosen; /* the configurations; NULL for all */
    const char *family; /* this one alone, and in full */
    bool in_full;       /* all of them */
};

/* The summaries must be loaded. Fails if what is asked for is past the limit. */
int families_tabulate(struct request *request, struct summaries *summaries,
                      struct family_choice choice, struct family_result_list *families,
                      struct error *err);
/* Whether they are so few that each configuration's `metrics` can have them all unasked. */
bool members_are_few(const struct settings *settings, const struct summaries *summaries,
                     const bool *chosen);
