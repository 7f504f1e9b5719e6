#include "tui/tui.h"

#include "tui/screens/screens.h"

gboolean tui_run(Session *session, GError **error)
{
    g_autoptr(Study) study = study_new(session);
    g_autoptr(App) app = app_new(study);
    app->open_calculator = calculator_open;
    home_open(app);
    route_resume(app);
    student_offer(app_top(app));
    return app_run(app, error);
}
