/* A logbook is everything that one block of one launch did, kept so that it can be gone through in
 * either direction: each step of each warp onto a source line, the variables as each step starts,
 * and the accesses to shared and global memory. It also has what the launch's other blocks did to
 * global memory, and where in the whole run each finding arose.
 *
 * Only changes are kept, so a step takes some hundred bytes and going to one is a look-up. Another
 * block needs another run, which is possible because runs are deterministic. A logbook points into
 * the program that was run, and must not outlive it. */
#pragma once

#include "simt/machine/machine.h"

#define NO_STEP UINT32_MAX
#define NO_LAUNCH UINT32_MAX

/* Of a larger variable only so much is kept. */
enum { LOGBOOK_VARIABLE_BYTES = 1024 };

typedef struct {
    const PtxSourceVariable *source;
    Slot slot;
} LogbookVariable;

typedef struct {
    const GArray *scope;     /* of LogbookVariable; steps at one place in the code share theirs */
    uint32_t line, mask;     /* the lanes that start the line */
    uint32_t live;           /* those that have not exited */
    uint32_t number;         /* among the warp's steps, as in RunPlace */
    uint32_t phase;          /* the block barriers that the warp has passed */
    uint32_t previous, next; /* the same warp's; or NO_STEP */
    uint16_t warp;
    uint16_t depth; /* of calls; 0 in the kernel itself */
} LogbookStep;

/* What some lanes did to one array with one instruction. */
typedef struct {
    RunPlace place; /* of the first lane */
    uint32_t time;  /* it is over when the step with this index starts */
    uint32_t step;  /* the index of the step that made it; NO_STEP in another block */
    uint32_t mask;
    uint32_t bytes; /* private */
    uint8_t size;   /* for each lane */
    uint8_t kind;   /* an AccessKind */
    uint32_t offsets[WARP_SIZE];
} LogbookAccess;

typedef struct {
    /* Its name, shape and place. `data` and `state` hold the first `kept` bytes, as they are at the
     * step that logbook_seek last went to. */
    Array array;
    uint64_t kept;
    uint8_t *result;        /* as the launch left them, data and then states; or NULL */
    const char *parameter;  /* the kernel's name for it; or NULL */
    const PtxType *type;    /* of what it holds, which may be an array; NULL if that is not known */
    bool is_read_as_real;   /* tells the type when nothing else does */
    GArray *accesses;       /* LogbookAccess, by time. Other blocks' reads of inputs are left out */
    guint n_before, n_done; /* private */
} LogbookArray;

typedef struct {
    const SimtFunction *kernel;
    const Code *code;
    Dim3 grid, block;
    uint64_t n_steps; /* of all its warps */
} LogbookLaunch;

typedef struct {
    /* What to keep. With NO_LAUNCH, only the launches and the findings' places are. */
    uint32_t launch;
    uint64_t block;
    uint64_t max_bytes;
    bool keeps_results;
} LogbookRequest;

typedef struct {
    SimtWatcher watcher; /* give this to one run */
    LogbookRequest request;
    GArray *launches;  /* LogbookLaunch: all of the run's */
    GArray *steps;     /* LogbookStep, in the order run */
    GPtrArray *arrays; /* LogbookArray: the block's shared arrays, then the others that it knows */
    const Code *code;  /* of the launch that was kept */
    bool is_cut;       /* the block went on after `max_bytes` were used up */
    bool are_others_cut; /* so did the other blocks */
    struct LogbookStore *store;
} Logbook;

Logbook *logbook_new(const LogbookRequest *request);
void logbook_free(Logbook *logbook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Logbook, logbook_free)

static inline const LogbookStep *logbook_step(const Logbook *logbook, uint32_t index)
{
    return &g_array_index(logbook->steps, LogbookStep, index);
}

/* The launch that was kept; there is one if there are steps. */
static inline const LogbookLaunch *logbook_launch(const Logbook *logbook)
{
    return &g_array_index(logbook->launches, LogbookLaunch, logbook->request.launch);
}

/* Whether a launch's kernel has any code on a source line. */
bool launch_has_line(const LogbookLaunch *launch, uint32_t line);

/* Makes an array's `result` what it holds now, whether or not the launch knew of it. */
LogbookArray *logbook_keep_result(Logbook *logbook, const Array *array);

/* Where the run's finding of this index arose; nowhere, if not in a kernel. For an unwritten value
 * that is where it was read. */
RunPlace logbook_finding_place(const Logbook *logbook, const SimtRun *run, guint index);

/* Up to 8 bytes of a variable in one lane, as a step starts. False if they hold no value. */
bool logbook_read_variable(const Logbook *logbook, uint32_t step, const LogbookVariable *variable,
                           uint32_t offset, uint32_t size, uint32_t lane, uint64_t *bits);

/* Up to 8 bytes of an array, as logbook_seek left it. False if they hold no value. */
bool logbook_read_array(const LogbookArray *kept, uint64_t offset, uint32_t size, uint64_t *bits);

/* Brings the arrays' contents to the start of a step; past the last step, to the block's end. It
 * takes time in proportion to the writes that lie between. */
void logbook_seek(Logbook *logbook, uint32_t step);

/* The array that an address points into or just outside, or NULL. */
const LogbookArray *logbook_array_near(const Logbook *logbook, uint64_t address);
