/* One screen or dialog. Keys become actions, actions update state, layout turns that state into
 * pages, and drawing reads them. Help and the footer come from the key table. */
#pragma once

#include "tui/widgets/line_editor.h"
#include "tui/widgets/pane.h"

typedef struct App App;
typedef struct Job Job;
typedef struct View View;

typedef struct {
    const char *keys; /* names between spaces; the footer shows the first that is usable */
    int action;
    const char *help;
    const char *footer; /* a word or two; NULL keeps it out of the footer */
    const char *shown;  /* stands for the keys in the footer, as "←→"; may be NULL */
} Binding;

/* Only `layout` is required. */
typedef struct {
    const char *about; /* Markdown, above the keys in help */
    const Binding *keys;
    gsize n_keys;
    gboolean is_dialog; /* drawn over the view beneath */
    gboolean is_docked; /* a dialog at the bottom, which that view makes room for */

    void (*update)(View *view, int action);
    gboolean (*offers)(const View *view, int action);     /* whether it applies just now */
    const char *(*caption)(const View *view, int action); /* replaces `footer` unless NULL */
    gboolean (*intercept)(View *view, const Key *key);    /* sees each key first */
    void (*edited)(View *view);                           /* the editor took a key */
    void (*click)(View *view, int tag);                   /* on a cell with a tag */
    void (*refresh)(View *view); /* it is on top again, or the workspace's files changed */

    void (*layout)(View *view, int width, int height);
    void (*draw)(const View *view, Canvas canvas); /* before the panes */
    void (*clear)(View *view);                     /* frees what its own fields hold */
} ViewOps;

#define VIEW_KEYS(table) .keys = (table), .n_keys = G_N_ELEMENTS(table)

enum { VIEW_PANES = 3 };

/* The first member of each kind of view. */
struct View {
    const ViewOps *ops;
    App *app;
    char *title;
    Pane panes[VIEW_PANES]; /* those with a page are drawn, and follow the mouse wheel */
    int focus;              /* the pane that keys scroll */
    LineEditor *editor;     /* borrowed; while it is set, keys type */
    gboolean types_prose;   /* then ? and = type too */
    Job *job;               /* its background work, if any */
    gboolean closed;
};

/* A zeroed view of `size` bytes, now on top of the app's stack, which owns it. */
gpointer view_open(App *app, const ViewOps *ops, gsize size, const char *title);

/* The view is freed once the present event has been handled. */
void view_close(View *view);

void view_set_title(View *view, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A column for reading, centred, no wider than is comfortable. */
Rect reading_area(int width, int height);
