/* A screen that only shows a document, such as a kernel's whole profile. */
#include "base/document/page.h"
#include "tui/screens/screens.h"

typedef struct {
    View view;
    Document *document;
} ReaderScreen;

static void reader_update(View *view, G_GNUC_UNUSED int action)
{
    view_close(view);
}

static void reader_layout(View *view, int width, int height)
{
    Page *page = pane_begin(&view->panes[0], reading_area(width, height));
    page_add(page, ((const ReaderScreen *)view)->document);
}

static void reader_clear(View *view)
{
    document_free(((ReaderScreen *)view)->document);
}

static const Binding reader_keys[] = {
    { "Enter", 0, "back to your work", "back to your work", NULL },
};

static const ViewOps reader_ops = {
    VIEW_KEYS(reader_keys),
    .update = reader_update,
    .layout = reader_layout,
    .clear = reader_clear,
};

void reader_open(App *app, const char *title, Document *document)
{
    ReaderScreen *reader = view_open(app, &reader_ops, sizeof *reader, NULL);
    view_set_title(&reader->view, "%s", title);
    reader->document = document;
}
