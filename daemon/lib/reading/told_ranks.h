/* told_ranks.h - hold a program's own count of its ranks against those that were started. */
#pragma once

#include "reading/criteria.h"

/* Whether no further match could change the verdict. */
bool told_ranks_suffice(const struct findings *findings, int launched);
/* Takes in the matches of one pattern of `expect.ranks` in the scan's window. */
int told_ranks_scan(const struct expectation *expectation, const struct scan *scan,
                    struct search *search, struct findings *findings, struct error *err);
/* Puts a shortfall first among the misreadings, as it explains the others and any warning. */
void told_ranks_judge(const struct expect *expect, int launched, struct findings *findings);
/* Whether it has found one. */
bool told_ranks_fall_short(const struct findings *findings);
