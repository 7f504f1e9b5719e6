/* A logbook's variables and arrays as numbers with types, and as text. */
#pragma once

#include "grader/lab/spec/element.h"
#include "simt/observers/logbook.h"

/* A number, or a pointer, in each lane of a warp. */
typedef struct {
    const PtxType *type;
    uint32_t known; /* the lanes that have one */
    uint64_t bits[WARP_SIZE];
} LaneValues;

/* One number in an array or a struct, or all of any other type. */
typedef struct {
    char path[40]; /* "[1].x"; "" for the whole */
    const PtxType *type;
    uint32_t offset;
} ValuePart;

/* The ValueParts in a type's first LOGBOOK_VARIABLE_BYTES. The caller owns the array. */
GArray *value_parts(const PtxType *type);

bool value_type_is_real(const PtxType *type);
bool value_type_is_scalar(const PtxType *type);

/* These types last for ever. */
const PtxType *value_type_of_element(ElementType type);
const PtxType *value_type_of_integer(uint32_t size, bool is_signed);

LaneValues value_of_part(const Logbook *logbook, uint32_t step, const LogbookVariable *variable,
                         const ValuePart *part);

/* The lanes among `lanes` in which two values differ. */
uint32_t value_differences(const LaneValues *a, const LaneValues *b, uint32_t lanes);

/* A real number is cut to `width` columns if it can be; with 0, it has the fewest digits that give
 * it back. A pointer becomes "&a[3]". The caller frees the result. */
char *value_text(const Logbook *logbook, const PtxType *type, uint64_t bits, int width);

/* An array seen as cells of one scalar type. */
typedef struct {
    const LogbookArray *kept;
    const char *name;
    const PtxType *element, *cell; /* the same, unless the elements are structs */
    uint64_t count;
    uint32_t columns; /* 0 if it has no rows */
} CellGrid;

CellGrid grid_of(const LogbookArray *kept);

/* The array with this name, which may be the kernel's for it; or NULL. */
const LogbookArray *grid_find(const Logbook *logbook, const char *name);

/* Whether the cell has a value, at the step that logbook_seek last went to. */
bool grid_read(const CellGrid *grid, uint64_t index, uint64_t *bits);

/* "tile[2][15]", "v[3].y". The caller frees it. */
char *grid_name_cell(const CellGrid *grid, int64_t index);

/* The last thread to do something to a cell. */
typedef struct {
    RunPlace place; /* nowhere, if none has */
    uint32_t step;  /* as in LogbookAccess */
} CellTouch;

typedef struct {
    CellTouch writer, reader;  /* before the step starts */
    uint32_t reading, writing; /* the lanes that do so in the step itself */
} CellHistory;

/* The history at a step of some rows of cells: each has `width`, and they start `stride` apart from
 * `first` on. The caller frees it. */
CellHistory *grid_history(const CellGrid *grid, uint32_t step, uint64_t first, uint32_t n_rows,
                          uint32_t width, uint32_t stride);
