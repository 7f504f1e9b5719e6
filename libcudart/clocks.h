/* The clocks that the program reads, from clock() to std::chrono. They run as usual while its own
 * code does, and across a CUDA call they move by the time that the predicted device would take. */
#pragma once

#include <stdbool.h>

/* Stops them. Returns the seconds since they last resumed, and says whether they were read. */
double clocks_pause(bool *were_read);

/* Lets them go on, from `seconds` after the first pause began. */
void clocks_resume(double seconds);

/* Whether the program has ever read one that could time a kernel. */
bool clocks_were_read(void);
void clocks_note_read(void);

/* Seconds by the machine's own monotonic clock. */
double clocks_real_seconds(void);
