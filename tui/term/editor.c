#include "tui/term/editor.h"

#include "base/error.h"

#include <sys/wait.h>

enum { SHELL_NOT_FOUND = 127 };

/* These take +LINE. The first that is installed stands in for an unset $EDITOR. */
static const char *const common_editors[] = {
    "nano", "micro", "vim", "vi", "nvim", "emacs", "emacsclient", "kak", "joe", "gedit", NULL,
};

static const char *chosen_editor(void)
{
    static const char *const variables[] = { "VISUAL", "EDITOR" };
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++)
        if (g_getenv(variables[i]) && *g_getenv(variables[i]))
            return g_getenv(variables[i]);
    for (const char *const *name = common_editors; *name; name++) {
        g_autofree char *found = g_find_program_in_path(*name);
        if (found)
            return *name;
    }
    return NULL;
}

static gboolean takes_line(const char *editor)
{
    g_autofree char *program = g_strndup(editor, strcspn(editor, " "));
    g_autofree char *name = g_path_get_basename(program);
    return g_strv_contains(common_editors, name);
}

gboolean editor_run(const char *path, guint line, GError **error)
{
    const char *editor = chosen_editor();
    if (!editor)
        return input_error(error,
                           "No editor was found. Set $EDITOR, or open %s in another window: "
                           "saving it runs it here.",
                           path);

    /* As for git, the variable is a shell command: "code --wait" works. */
    g_autofree char *script = line && takes_line(editor)
                                  ? g_strdup_printf("%s +%u \"$1\"", editor, line)
                                  : g_strdup_printf("%s \"$1\"", editor);
    const char *argv[] = { "/bin/sh", "-c", script, "sh", path, NULL };
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_CHILD_INHERITS_STDIN, NULL, NULL, NULL,
                      NULL, &status, error))
        return FALSE;
    if (WIFSIGNALED(status))
        return input_error(error, "The editor (%s) was stopped by signal %d.", editor,
                           WTERMSIG(status));
    if (WEXITSTATUS(status) == SHELL_NOT_FOUND)
        return input_error(error,
                           "The editor (%s) was not found. Set $VISUAL or $EDITOR, or open "
                           "%s in another window: saving it runs it here.",
                           editor, path);
    return WEXITSTATUS(status) == 0 || input_error(error, "The editor (%s) failed with status %d.",
                                                   editor, WEXITSTATUS(status));
}
