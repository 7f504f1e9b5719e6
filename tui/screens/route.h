/* The way through the course: which screen an item opens on, and where the learner stopped. */
#pragma once

#include "tui/app/app.h"

typedef enum { PLACE_HOME, PLACE_LESSON, PLACE_QUESTION, PLACE_LAB } Place;

/* Opens an item over the course map: its lesson if it is not yet started, else its work. */
void route_open(App *app, const Item *item);

/* An exercise's question, or a lab, first asking for any prediction not yet made. */
void route_work(App *app, const Item *item);

/* The next item that is not done; home when there is none. */
void route_next(App *app, const Item *item);

/* `item_id` is the item open, or at home the one selected. */
void route_remember(App *app, Place place, const char *item_id);

/* The item last remembered, or NULL. It lasts as long as study_note's result. */
const char *route_last_item(const App *app);

/* Opens the screen that was last remembered, over home. */
void route_resume(App *app);
