/* Asking for the student id. */
#include "tui/app/dialog.h"
#include "tui/screens/screens.h"

static gboolean set_student(View *owner, const char *typed, GError **error)
{
    g_autofree char *id = student_id_fold(typed);
    return !id || workspace_set_student(study_workspace(owner->app->study), typed, error);
}

static gboolean welcomed(View *owner, const char *typed, GError **error)
{
    study_set_note(owner->app->study, "offered", "student", cJSON_CreateTrue());
    return set_student(owner, typed, error);
}

void student_offer(View *owner)
{
    Study *study = owner->app->study;
    if (workspace_student(study_workspace(study)) || study_note(study, "offered", "student"))
        return;
    prompt_open(owner, "Welcome",
                "You will work out how fast a GPU kernel can be, then run it and compare. You need "
                "no GPU.\n\n"
                "**In a class?** Type your student id, as your instructor knows it. It gives you "
                "your own numbers, and goes on what you hand in.\n\n"
                "**On your own?** Just press Enter.",
                NULL, welcomed);
}

void student_ask(View *owner)
{
    prompt_open(owner, "Student id",
                "Type your student id, as your instructor knows it.\n\n"
                "Each id has its own numbers, so **a new id starts the questions afresh**. Your "
                "kernels stay, and answers given under an earlier id come back with it.",
                workspace_student(study_workspace(owner->app->study)), set_student);
}
