/* Marks are kept to two decimals. */
#pragma once

double points_round(double points);

typedef struct {
    char text[32];
} PointsText;

/* "7", "7.5" or "7.33"; "" for NaN. */
PointsText points_text(double points);
