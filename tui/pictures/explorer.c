#include "tui/pictures/explorer.h"

#include "answers/device.h"

#include <math.h>

enum { LABEL_WIDTH = 13, TRACK_WIDTH = 24, BIG_STEP = 8 };
enum { SIDE_BY_SIDE_FROM = 150, SIDE_WIDTH = 76, TALLEST_PLOT = 40, LEAST_PLOT = 7 };

static int next_stop(const Knob *knob, int direction)
{
    if (!knob->stops) {
        const double place = (double)(knob->value - knob->low) / knob->step;
        return knob->low + knob->step * (int)(direction > 0 ? floor(place) + 1 : ceil(place) - 1);
    }
    const int *stop = knob->stops;
    while (*stop < knob->high && (direction > 0 ? *stop <= knob->value : stop[1] < knob->value))
        stop++;
    return *stop;
}

void knob_step(Knob *knob, int steps)
{
    for (int i = 0; i < ABS(steps); i++) {
        const int next = next_stop(knob, steps);
        knob->value = CLAMP(next, knob->low, knob->high);
    }
}

void knob_describe(Knob *knob, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_vsnprintf(knob->text, sizeof knob->text, format, args);
    va_end(args);
}

/* How many steps `value` is from the low end. */
static int steps_to(const Knob *knob, int value)
{
    if (!knob->stops)
        return (value - knob->low + knob->step - 1) / knob->step;
    int steps = 0;
    while (knob->stops[steps] < MIN(value, knob->high))
        steps++;
    return steps;
}

void explorer_update(View *view, int action)
{
    static const int steps[] = {
        [KNOB_MORE] = 1, [KNOB_LESS] = -1, [KNOB_MUCH_MORE] = BIG_STEP, [KNOB_MUCH_LESS] = -BIG_STEP
    };
    Explorer *explorer = (Explorer *)view;
    const int count = explorer->n_knobs;
    if (action == KNOB_NEXT || action == KNOB_PREVIOUS)
        explorer->selected = (explorer->selected + (action == KNOB_NEXT ? 1 : count - 1)) % count;
    else
        knob_step(&explorer->knobs[explorer->selected], steps[action]);
}

void explorer_click(View *view, int tag)
{
    Explorer *explorer = (Explorer *)view;
    explorer->selected = MIN((tag - 1) / TRACK_WIDTH, explorer->n_knobs - 1);
    Knob *knob = &explorer->knobs[explorer->selected];
    const double along = (double)((tag - 1) % TRACK_WIDTH) / (TRACK_WIDTH - 1);
    const int steps = (int)lround(along * steps_to(knob, knob->high));
    knob->value = knob->low;
    knob_step(knob, knob->stops ? steps : 0);
    if (!knob->stops)
        knob->value = (int)MIN(knob->low + (gint64)steps * knob->step, knob->high);
}

static void add_knob(Page *page, const Knob *knob, int index, gboolean selected)
{
    const Ink ink = selected ? INK_ACCENT | INK_BOLD : INK_PLAIN;
    const double along = (double)steps_to(knob, knob->value) / MAX(steps_to(knob, knob->high), 1);
    const int handle = (int)lround(CLAMP(along, 0, 1) * (TRACK_WIDTH - 1));
    Rich *line = page_line(page);
    rich_addf(line, ink, "%s %-*s", selected ? "▸" : " ", LABEL_WIDTH, knob->label);
    for (int i = 0; i < TRACK_WIDTH; i++)
        rich_add(line, (i <= handle ? ink : INK_FAINT) | INK_TAG(1 + index * TRACK_WIDTH + i),
                 i == handle  ? "●"
                 : i < handle ? "━"
                              : "─");
    rich_addf(line, ink, "  %s", knob->text);
}

Page *explorer_begin(Explorer *explorer, int width, int height, gboolean has_plot)
{
    const int column = has_plot && width >= SIDE_BY_SIDE_FROM ? SIDE_WIDTH : width - 1;
    const int top = height > 30;
    Page *page = pane_begin(&explorer->view.panes[0], (Rect){ 1, top, column, height - top });
    for (int i = 0; i < explorer->n_knobs; i++)
        add_knob(page, &explorer->knobs[i], i, i == explorer->selected);
    return page;
}

void explorer_place_plot(Explorer *explorer, int width, int height)
{
    const Pane *text = &explorer->view.panes[0];
    const int below = text->area.y + page_height(text->page);
    if (width >= SIDE_BY_SIDE_FROM)
        explorer->plot =
            (Rect){ SIDE_WIDTH + 3, 1, width - SIDE_WIDTH - 4, MIN(height - 1, TALLEST_PLOT) };
    else if (height - below >= LEAST_PLOT)
        explorer->plot = (Rect){ 1, below, width - 2, MIN(height - below, TALLEST_PLOT) };
    else
        explorer->plot = (Rect){ 0 };
}

double setting_number(const cJSON *settings, const char *key, double fallback, double low,
                      double high)
{
    const char *text = json_string(settings, key);
    const double value = text ? g_ascii_strtod(text, NULL) : json_number(settings, key, fallback);
    return value >= low ? MIN(value, high) : low;
}

char *setting_text(const cJSON *settings, const char *key, const char *fallback)
{
    if (cJSON_IsNumber(json_member(settings, key)))
        return g_strdup_printf("%.0f", json_number(settings, key, 0));
    return g_strdup(json_string(settings, key) ? json_string(settings, key) : fallback);
}

int setting_device(const cJSON *settings, const char *fallback)
{
    const char *id = json_string(settings, "device");
    const Device *device = id ? device_find(id, NULL) : NULL;
    device = device ? device : device_find(fallback, NULL);
    int index = 0;
    while (device_at((guint)index) != device)
        index++;
    return index;
}
