/* The tutor's screens. */
#pragma once

#include "workspace/session.h"

/* Runs on the terminal of stdin and stdout until the learner quits, and restores it. */
gboolean tui_run(Session *session, GError **error);
