/* FSRS-6, the Free Spaced Repetition Scheduler's model of memory, with its published default
 * weights and a target of 90% recall. */
#pragma once

#include <glib.h>

typedef enum { FSRS_AGAIN = 1, FSRS_HARD, FSRS_GOOD, FSRS_EASY } FsrsRating;

typedef struct {
    double stability;  /* days until the chance of recall falls to 90%; 0 before any review */
    double difficulty; /* 1 to 10 */
} FsrsMemory;

/* The chance of recall `days` after the last review. */
double fsrs_recall(FsrsMemory memory, double days);

/* The memory after a review `days` whole days after the last. */
FsrsMemory fsrs_review(FsrsMemory memory, guint days, FsrsRating rating);

/* Days until the next review, from 1 to 36,500. */
guint fsrs_interval(FsrsMemory memory);
