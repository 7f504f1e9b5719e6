/* What the pictures with sliders share: the sliders, their keys, and room for a plot. */
#pragma once

#include "base/json.h"
#include "tui/app/view.h"

typedef struct {
    const char *label;
    int value, low, high, step;
    const int *stops; /* if set, the values that keys step through, from `low` up to `high` */
    char text[64];    /* the value in words, filled in at layout */
} Knob;

enum { MAX_KNOBS = 6 };

/* The first member of each view that has sliders. */
typedef struct {
    View view;
    Knob knobs[MAX_KNOBS];
    int n_knobs, selected;
    Rect plot;
} Explorer;

/* A view's own actions start at EXPLORER_ACTIONS. */
enum {
    KNOB_NEXT,
    KNOB_PREVIOUS,
    KNOB_MORE,
    KNOB_LESS,
    KNOB_MUCH_MORE,
    KNOB_MUCH_LESS,
    EXPLORER_ACTIONS
};

// clang-format off
#define EXPLORER_KEYS                                                \
    { "Down j Tab", KNOB_NEXT, "the next slider", "slider", "↑↓" },  \
    { "Up k Shift-Tab", KNOB_PREVIOUS, "the one above", NULL, NULL }, \
    { "Right l +", KNOB_MORE, "more", "change", "←→" },              \
    { "Left h -", KNOB_LESS, "less", NULL, NULL },                   \
    { "L", KNOB_MUCH_MORE, "much more", NULL, NULL },                \
    { "H", KNOB_MUCH_LESS, "much less", NULL, NULL }
// clang-format on

/* These two can serve as a view's `update` and `click`. */
void explorer_update(View *view, int action);
void explorer_click(View *view, int tag);

void knob_step(Knob *knob, int steps);
void knob_describe(Knob *knob, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Starts the text with the sliders. Once it is filled, explorer_place_plot gives the plot the rest.
 */
Page *explorer_begin(Explorer *explorer, int width, int height, gboolean has_plot);
void explorer_place_plot(Explorer *explorer, int width, int height);

/* A number in a picture's settings, whether written as a number or as text, within bounds. */
double setting_number(const cJSON *settings, const char *key, double fallback, double low,
                      double high);

/* A setting as text, whether written so or as a number. The caller owns the result. */
char *setting_text(const cJSON *settings, const char *key, const char *fallback);

/* The place in the list of devices of the one that `settings` names, else of `fallback`. */
int setting_device(const cJSON *settings, const char *fallback);
