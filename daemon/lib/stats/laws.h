/* laws.h - the probability distributions that the tests and intervals refer to. */
#pragma once

#include <stddef.h>

/* How many standard errors reach to the end of a 95% interval. Needs a degree of freedom. */
double student_factor(size_t degrees);

/* The Mann-Whitney count U of n against m values. */
struct u_law {
    double pairs;
    double deviation;
    double *cumulative; /* up to the centre; NULL where the normal form serves */
};

/* The normal form. `ties` is what order_ranks returns for both samples together. */
struct u_law u_law_normal(size_t n, size_t m, double ties);
/* Without ties: exact for small samples. The caller frees `cumulative`. */
struct u_law u_law_untied(size_t n, size_t m);
/* The chance of at most u, which for an exact law must not lie above the centre. */
double u_law_at_most(const struct u_law *law, double u);
/* The largest k with 2 P(U < k) <= alpha. */
size_t u_law_rank(const struct u_law *law, double alpha);

/* The chance of a value further from 0 than t. The degrees of freedom need not be whole. */
double student_p(double t, double degrees);
/* The t at which that chance is `alpha`. */
double student_reach(double alpha, double degrees);
/* The same two for the normal law. */
double normal_p(double z);
double normal_reach(double alpha);
