/* Gives the terminal back when a signal kills the program, where curses cannot be called. */
#pragma once

#include <termios.h>

/* From now on a fatal signal first restores the modes `shell` and sends `leave`, the terminal's
 * way back to its main screen. Both are copied. The signal then takes its usual course. */
void rescue_arm(const struct termios *shell, const char *leave);
void rescue_disarm(void);
