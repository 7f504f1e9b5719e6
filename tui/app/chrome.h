/* The whole screen: header, views, notice and footer. */
#pragma once

#include "tui/app/view.h"

void chrome_draw(const App *app, Canvas screen);
