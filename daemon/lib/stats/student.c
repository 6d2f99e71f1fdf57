#include "stats/student.h"

#include "stats/laws.h"

#include <math.h>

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
