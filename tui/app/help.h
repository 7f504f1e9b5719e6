/* The help dialog, made from a view's key table. */
#pragma once

#include "tui/app/view.h"

void help_open(const View *view);
