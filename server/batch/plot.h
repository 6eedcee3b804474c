/* The frame of an SVG plot. The report's style sheet gives it its look. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    double low, high;
    bool logarithmic;
    /* If set, it gives the markup that stands for each whole number on the axis. */
    void (*label)(FILE *out, const void *context, size_t index);
    const void *context;
} plot_axis;

typedef struct {
    FILE *out;
    plot_axis x, y;
} plot;

/* A plot whose axes cover nothing yet. */
plot plot_new(FILE *out);
/* Widens the axes to a point, unless a coordinate is NAN. */
void plot_cover(plot *p, double x, double y);
/* Where a value lies between an axis' ends, from 0 to 1. */
double plot_share(const plot_axis *axis, double value);
/* Opens the svg element, and draws the axes. */
void plot_begin(plot *p);
/* A point's place in the picture. */
int plot_x(const plot *p, double x);
int plot_y(const plot *p, double y);
