#include "stats/rank.h"

#include "campaign/memory.h"
#include "stats/stopping.h"

/* Holds for 95% alone. tests/unit/stats/rank.c computes the coverage of whatever stands here. */
static const struct look looks[] = {
    {STOPPING_FIRST_LOOK, 1},
    {11, 2},
    {15, 3},
    {21, 5},
    {31, 9},
    {45, 14},
    {67, 23},
    {100, 37},
    {150, 58},
    {STOPPING_LAST_LOOK, 80},
};

/* The chance of n / 2 heads, rounded down, in n tosses. */
static double central_probability(size_t n)
{
    double probability = 1;
    for (size_t odd = 1; odd <= n; odd += 2)
        probability *= (double)odd / (double)(odd + 1);
    return probability;
}

/* The interval holds the median when from k to n - k values lie below it. Summing that binomial
 * from the centre outward never meets the tails, which underflow from n = 1075. */
size_t rank_fixed(size_t n)
{
    size_t rank = n / 2;
    double probability = central_probability(n);
    double coverage = n % 2 ? 2 * probability : probability;
    for (; rank > 0 && coverage < STATS_CONFIDENCE; rank--) {
        probability *= (double)rank / (double)(n - rank + 1);
        coverage += 2 * probability;
    }
    return rank;
}

struct look look_passed(size_t n)
{
    struct look passed = {0};
    for (size_t i = 0; i < COUNT_OF(looks) && looks[i].n <= n; i++)
        passed = looks[i];
    return passed;
}

struct look look_ahead(size_t n)
{
    for (size_t i = 0; i < COUNT_OF(looks); i++)
        if (looks[i].n > n)
            return looks[i];
    return (struct look){0};
}
