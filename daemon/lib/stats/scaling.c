#include "stats/scaling.h"

#include "campaign/memory.h"
#include "stats/laws.h"

#include <math.h>

/* Dividing by the time turns the model into a u + b v = 1. These are sums over the points. */
struct moments {
    double u, v, uu, uv, vv;
};

static double term(enum scaling_model model, double scale)
{
    return model == SCALING_AMDAHL ? 1 / scale : log2(scale);
}

static struct moments combined(struct moments x, struct moments y)
{
    return (struct moments){x.u + y.u, x.v + y.v, x.uu + y.uu, x.uv + y.uv, x.vv + y.vv};
}

static struct moments with_point(struct moments sums, enum scaling_model model,
                                 struct scaling_point point)
{
    double u = 1 / point.time;
    double v = term(model, point.scale) / point.time;
    return combined(sums, (struct moments){u, v, u * u, u * v, v * v});
}

static double determinant(struct moments sums)
{
    return sums.uu * sums.vv - sums.uv * sums.uv;
}

/* If the free optimum has a negative coefficient, the bounded one has that coefficient at 0. */
static struct scaling_fit solve(enum scaling_model model, struct moments sums)
{
    double a = (sums.u * sums.vv - sums.v * sums.uv) / determinant(sums);
    double b = (sums.v * sums.uu - sums.u * sums.uv) / determinant(sums);
    if (a < 0)
        return (struct scaling_fit){.model = model, .b = sums.v / sums.vv};
    if (!(b >= 0))
        return (struct scaling_fit){.model = model, .a = sums.u / sums.uu};
    return (struct scaling_fit){.model = model, .a = a, .b = b};
}

double scaling_time(const struct scaling_fit *fit, double scale)
{
    return fit->a + fit->b * term(fit->model, scale);
}

static double miss(const struct scaling_fit *fit, struct scaling_point point)
{
    return fabs(scaling_time(fit, point.scale) / point.time - 1);
}

/* Taking a point out of the total would cancel digits, so those before and after it are added. */
static double mean_miss_left_out(enum scaling_model model, const struct scaling_point *points,
                                 size_t count)
{
    AUTO_FREE struct moments *after = xcalloc(count, sizeof *after);
    for (size_t i = count - 1; i > 0; i--)
        after[i - 1] = with_point(after[i], model, points[i]);
    struct moments before = {0};
    double misses = 0;
    for (size_t i = 0; i < count; i++) {
        struct scaling_fit fit = solve(model, combined(before, after[i]));
        misses += miss(&fit, points[i]);
        before = with_point(before, model, points[i]);
    }
    return misses / (double)count;
}

/* The scatter of the points about the curve, carried through the gradient of a / (a + b). */
static struct estimate serial_fraction(const struct scaling_fit *fit, struct moments sums,
                                       const struct scaling_point *points, size_t count)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(miss(fit, points[i]), 2);
    double a = fit->a;
    double b = fit->b;
    double leverage = (b * b * sums.vv + 2 * a * b * sums.uv + a * a * sums.uu) / determinant(sums);
    double reach =
        student_factor(count - 2) * sqrt(squares / (double)(count - 2) * leverage) / pow(a + b, 2);
    double value = a / (a + b);
    return (struct estimate){value, fmax(value - reach, 0), fmin(value + reach, 1)};
}

struct scaling_fit scaling_fit(enum scaling_model model, const struct scaling_point *points,
                               size_t count)
{
    struct moments sums = {0};
    for (size_t i = 0; i < count; i++)
        sums = with_point(sums, model, points[i]);
    struct scaling_fit fit = solve(model, sums);
    fit.error = mean_miss_left_out(model, points, count);
    fit.serial_fraction = model == SCALING_AMDAHL ? serial_fraction(&fit, sums, points, count)
                                                  : (struct estimate){NAN, NAN, NAN};
    return fit;
}
