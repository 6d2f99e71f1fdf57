/* peers.h - a configuration beside the campaign's others: its speed-up, efficiency and rank. */
#pragma once

#include "core/results/figures.h"

/* One configuration, as far as comparing it goes. */
struct peer {
    const char *name;
    const struct side *side; /* of the primary metric */
    double scale;
    int ranking, group;           /* as in struct configuration */
    bool won;                     /* a race, so it comes first whatever its fresh runs say */
    const struct peer *reference; /* in the same array; may be itself, or NULL */
    /* What peers_relate finds. */
    bool has_distant_rival; /* it is ranked with one that has other jobs */
    int rank;               /* from 1; 0 if it has none */
};

/* It also applies the campaign's `reference_rule` among those that share a planned reference. */
void peers_relate(struct peer *all, size_t count, const struct settings *settings);
/* Gives the entry its reference, speed-up, efficiency and rank, and perhaps a warning. */
void peer_describe(struct arena *arena, struct configuration_result *entry, const struct peer *self,
                   const struct settings *settings);
