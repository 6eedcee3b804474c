#include "batch/plot.h"

#include <math.h>

/* In units of a quarter of a pixel or so, which keeps coordinates whole. */
enum { WIDTH = 1600, HEIGHT = 960, LEFT = 210, RIGHT = 1530, TOP = 30, BOTTOM = 860 };
enum { MOST_TICKS = 6 };

plot plot_new(FILE *out) {
    plot_axis empty = {.low = INFINITY, .high = -INFINITY};
    return (plot){out, empty, empty};
}

void plot_cover(plot *p, double x, double y) {
    if (isnan(x) || isnan(y)) return;
    p->x.low = fmin(p->x.low, x);
    p->x.high = fmax(p->x.high, x);
    p->y.low = fmin(p->y.low, y);
    p->y.high = fmax(p->y.high, y);
}

double plot_share(const plot_axis *axis, double value) {
    if (axis->high <= axis->low) return 0;
    return axis->logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                             : (value - axis->low) / (axis->high - axis->low);
}

int plot_x(const plot *p, double x) { return (int)lround(LEFT + plot_share(&p->x, x) * (RIGHT - LEFT)); }

int plot_y(const plot *p, double y) { return (int)lround(BOTTOM - plot_share(&p->y, y) * (BOTTOM - TOP)); }

static void pad(plot_axis *axis) {
    if (axis->low > axis->high) axis->low = axis->high = 0;
    /* Over less than a decade, a log scale would have too few ticks. */
    axis->logarithmic = axis->logarithmic && axis->low > 0 && axis->high >= 10 * axis->low;
    double size = fmax(fabs(axis->low), fabs(axis->high)), span = axis->high - axis->low;
    double margin = axis->label ? 0.5 : span > 1e-5 * size ? 0.03 * span : size > 0 ? 0.1 * size : 1;
    double factor = axis->logarithmic ? pow(axis->high / axis->low, 0.03) : 1;
    axis->low = axis->logarithmic ? axis->low / factor : axis->low - margin;
    axis->high = axis->logarithmic ? axis->high * factor : axis->high + margin;
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double span) {
    double least = span / MOST_TICKS, power = pow(10, floor(log10(least)));
    return power * (least > 5 * power ? 10 : least > 2 * power ? 5 : least > power ? 2 : 1);
}

static void draw_tick(const plot *p, const plot_axis *axis, double value) {
    if (axis == &p->x)
        fprintf(p->out, "<path class=\"grid\" d=\"M%d %dV%d\"/><text class=\"x\" x=\"%d\" y=\"%d\">", plot_x(p, value),
                TOP, BOTTOM, plot_x(p, value), BOTTOM + 65);
    else
        fprintf(p->out, "<path class=\"grid\" d=\"M%d %dH%d\"/><text class=\"y\" x=\"%d\" y=\"%d\">", LEFT,
                plot_y(p, value), RIGHT, LEFT - 20, plot_y(p, value) + 14);
    if (axis->label) axis->label(p->out, axis->context, (size_t)value);
    else fprintf(p->out, "%.7g", value);
    fputs("</text>", p->out);
}

static void draw_axis(const plot *p, const plot_axis *axis) {
    double low = axis->logarithmic ? log10(axis->low) : axis->low;
    double high = axis->logarithmic ? log10(axis->high) : axis->high;
    double step = fmax(round_step(high - low), axis->logarithmic || axis->label ? 1 : 0);
    for (long i = lround(ceil(low / step)); (double)i * step <= high; i++)
        draw_tick(p, axis, axis->logarithmic ? pow(10, (double)i * step) : (double)i * step);
}

void plot_begin(plot *p) {
    pad(&p->x);
    pad(&p->y);
    fprintf(p->out, "<svg viewBox=\"0 0 %d %d\">", WIDTH, HEIGHT);
    draw_axis(p, &p->x);
    draw_axis(p, &p->y);
}
