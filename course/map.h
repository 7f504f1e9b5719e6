/* The course map: the order in which a learner meets the items, and what each has taught them.
 *
 * The map follows the units, except that course.json's "after" shows an item somewhere else. Such
 * an item still belongs to its own unit, so assignments and marks do not depend on the map. */
#pragma once

#include "base/field.h"

typedef struct Course Course;
typedef struct CourseUnit CourseUnit;

/* In "after", the place before every item. */
#define MAP_START "start"

/* The groups of counters and figures that an item can introduce, in course.json's "teaches". */
typedef enum {
    FIGURES_INSTRUCTIONS,
    FIGURES_LANES,
    FIGURES_SECTORS,
    FIGURES_BANKS,
    FIGURES_OCCUPANCY,
    FIGURES_INTENSITY,
    FIGURES_LIMITER,
    FIGURE_GROUP_COUNT,
} FigureGroup;

/* Their names in course.json, NULL-terminated. */
extern const char *const figure_group_names[FIGURE_GROUP_COUNT + 1];

/* A set of groups, with one bit for each. */
typedef guint FigureGroups;

enum { ALL_FIGURES = (1 << FIGURE_GROUP_COUNT) - 1 };

static inline gboolean figures_include(FigureGroups groups, FigureGroup group)
{
    return groups >> group & 1;
}

typedef struct {
    const char *id;
    const CourseUnit *section; /* the unit under whose heading the item is shown */
    FigureGroups untaught;     /* by this item and those before it; none without "teaches" */
} MapEntry;

/* Reads "after" and "teaches", once the course has its units. There is an entry for each item,
 * and the reader's memory holds them. */
const MapEntry *map_read(const Course *course, const Field *root);

/* An item's place on the course's map, or the number of items if the course has no such item. */
guint map_index(const Course *course, const char *id);
