#include "tui/app/view.h"

#include "tui/app/app.h"
#include "tui/app/job.h"

enum { READING_WIDTH = 100 };

gpointer view_open(App *app, const ViewOps *ops, gsize size, const char *title)
{
    View *view = g_malloc0(size);
    view->ops = ops;
    view->app = app;
    view->title = g_strdup(title);
    g_ptr_array_add(app->views, view);
    return view;
}

void view_close(View *view)
{
    view->closed = TRUE;
    job_cancel(view);
}

void view_set_title(View *view, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_free(view->title);
    view->title = g_strdup_vprintf(format, args);
    va_end(args);
}

void view_refresh(View *view)
{
    if (view->ops->refresh)
        view->ops->refresh(view);
}

void view_free(View *view)
{
    job_cancel(view);
    if (view->ops->clear)
        view->ops->clear(view);
    for (int i = 0; i < VIEW_PANES; i++)
        pane_clear(&view->panes[i]);
    g_free(view->title);
    g_free(view);
}

Rect reading_area(int width, int height)
{
    const int column = MIN(width - 1, READING_WIDTH);
    return (Rect){ (width - column + 1) / 2, 0, column, height };
}
