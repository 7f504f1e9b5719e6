#include "grader/class/points.h"

#include <glib.h>
#include <math.h>

double points_round(double points)
{
    /* The nudge sends a half up whichever side of it the binary sum fell. */
    return floor(points * 100 + 0.5 + 1e-7) / 100;
}

PointsText points_text(double points)
{
    PointsText result = { "" };
    if (points == floor(points) && fabs(points) < 1e9) /* the usual case, and much the faster */
        g_snprintf(result.text, sizeof result.text, "%d", (int)points);
    else if (!isnan(points))
        g_snprintf(result.text, sizeof result.text, "%.12g", points_round(points));
    return result;
}
