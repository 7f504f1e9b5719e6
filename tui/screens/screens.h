/* The screens. Each opens on top of the stack, or leaves a notice of why it cannot. */
#pragma once

#include "tui/app/app.h"

void home_open(App *app);
void lesson_open(App *app, const Item *item);

/* An exercise, or a lab's predictions. */
void question_screen_open(App *app, const Item *item);

/* The skills with their mastery, and a session of drills over `scope`, which is as for drill_new.
 */
void mastery_open(App *app);
void drill_screen_open(App *app, const char *scope);

/* `variant` is NULL for the lab's own file. */
void lab_screen_open(App *app, const Item *item, const char *variant);
void variants_open(App *app, const Item *item);

void submit_screen_open(App *app);
void calculator_open(App *app);

/* Asks for a student id, over `owner`. student_offer is for the program's start, and asks only
 * until it has been answered once. */
void student_offer(View *owner);
void student_ask(View *owner);
