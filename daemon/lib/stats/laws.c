#include "stats/laws.h"

#include "campaign/memory.h"

#include <math.h>

enum { MOST_EXACT_PAIRS = 2500 };

/* The chance that a standard normal value exceeds z. */
static double normal_tail(double z)
{
    return erfc(z / M_SQRT2) / 2;
}

/* Beyond the table, the series in 1 / degrees is right to four digits. */
double student_factor(size_t degrees)
{
    static const double few[] = {12.7062, 4.30265, 3.18245, 2.77645, 2.57058};
    if (degrees <= COUNT_OF(few))
        return few[degrees - 1];
    double x = 1 / (double)degrees;
    return 1.959964 + x * (2.372272 + x * (2.822499 + x * (2.555849 + x * 1.589534)));
}

struct u_law u_law_normal(size_t n, size_t m, double ties)
{
    double pairs = (double)n * (double)m;
    double all = (double)(n + m);
    double variance = pairs / 12 * (all + 1 - ties / (all * (all - 1)));
    return (struct u_law){.pairs = pairs, .deviation = sqrt(fmax(variance, 0))};
}

/* The number of orders that give each U is a coefficient of the product, over i up to n, of
 * (1 - x^(m + i)) / (1 - x^i). One more division by (1 - x) sums them up. */
struct u_law u_law_untied(size_t n, size_t m)
{
    struct u_law law = u_law_normal(n, m, 0);
    if (law.pairs > MOST_EXACT_PAIRS)
        return law;
    size_t fewer = n < m ? n : m;
    size_t more = n + m - fewer;
    size_t centre = n * m / 2;
    double *counts = law.cumulative = xcalloc(centre + 1, sizeof *counts);
    double orders = counts[0] = 1;
    for (size_t i = 1; i <= fewer; i++) {
        for (size_t u = centre; u >= more + i; u--)
            counts[u] -= counts[u - more - i];
        for (size_t u = i; u <= centre; u++)
            counts[u] += counts[u - i];
        orders = orders * (double)(more + i) / (double)i;
    }
    for (size_t u = 1; u <= centre; u++)
        counts[u] += counts[u - 1];
    for (size_t u = 0; u <= centre; u++)
        counts[u] /= orders;
    return law;
}

double u_law_at_most(const struct u_law *law, double u)
{
    if (law->cumulative)
        return law->cumulative[(size_t)u];
    return law->deviation > 0 ? normal_tail((law->pairs / 2 - u - 0.5) / law->deviation) : 1;
}

size_t u_law_rank(const struct u_law *law, double alpha)
{
    size_t passes = 0;
    size_t fails = (size_t)(law->pairs / 2) + 1;
    while (fails - passes > 1) {
        size_t k = passes + (fails - passes) / 2;
        if (2 * u_law_at_most(law, (double)(k - 1)) <= alpha)
            passes = k;
        else
            fails = k;
    }
    return passes;
}

enum { MOST_TERMS = 300, HALVINGS = 32 };

/* From here on, the normal law is right to three digits at any level that is asked for. */
static const double NEARLY_NORMAL = 1e6;

/* The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22), which
 * converges quickly for x below (a + 1) / (a + b + 2). */
static double incomplete_beta(double x, double a, double b)
{
    double numerators = 1;
    double denominators = 0;
    double fraction = 1;
    for (int term = 1; term < MOST_TERMS; term++) {
        double m = floor(term / 2.0);
        double d =
            (term % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x / ((a + term - 1) * (a + term));
        numerators = 1 + d / numerators;
        denominators = 1 / (1 + d * denominators);
        fraction *= numerators * denominators;
        if (fabs(numerators * denominators - 1) < 1e-12)
            break;
    }
    return exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b)) / a / fraction;
}

double student_p(double t, double degrees)
{
    if (degrees >= NEARLY_NORMAL)
        return normal_p(t);
    double x = degrees / (degrees + t * t);
    double a = degrees / 2;
    return x < (a + 1) / (a + 2.5) ? incomplete_beta(x, a, 0.5)
                                   : 1 - incomplete_beta(1 - x, 0.5, a);
}

double student_reach(double alpha, double degrees)
{
    double low = 0;
    double high = 4;
    while (student_p(high, degrees) > alpha)
        high *= 2;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(student_p(middle, degrees) > alpha ? &low : &high) = middle;
    }
    return high;
}

double normal_p(double z)
{
    return 2 * normal_tail(fabs(z));
}

double normal_reach(double alpha)
{
    return student_reach(alpha, NEARLY_NORMAL);
}
