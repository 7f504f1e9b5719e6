/* Live pictures of the ideas. `settings` is as question_picture gives it, or NULL for defaults. */
#pragma once

#include "tui/app/app.h"
#include "tui/pictures/recording.h"

/* `question` may be NULL. */
gboolean picture_exists(const Question *question);

/* The question's picture, on its own numbers unless it is assessed. `part` may be NULL. */
void picture_open(View *owner, const Question *question, const Part *part);

/* Opens a menu of all the pictures. */
void picture_gallery_open(View *owner);

/* `kernel`, which is copied and may be NULL, is the real kernel behind the picture. */
void roofline_open(App *app, const cJSON *settings);
void occupancy_open(App *app, const cJSON *settings);
void branch_open(App *app, const cJSON *settings, const Subject *kernel);
void stride_open(App *app, const cJSON *settings, const Subject *kernel);
void arrivals_open(App *app, const cJSON *settings);

/* Pictures of a traced kernel, which open at `line` if that line ran. Each is a RecordingReady. */
void warps_open(View *owner, Recording *recording, guint line);
void accesses_open(View *owner, Recording *recording, guint line);
void phases_open(View *owner, Recording *recording, guint line);
