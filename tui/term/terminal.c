#include "tui/term/terminal.h"

#include "base/error.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <glib.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/* ---- Giving the terminal back after a fatal signal, where curses cannot be called ---- */

static const int fatal_signals[] = { SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,
                                     SIGABRT, SIGTRAP, SIGQUIT, SIGXCPU };

/* Turns off mouse reports, bracketed paste, keypad mode and text styles, and shows the cursor. */
static const char plain_modes[] = "\033[?1006;1000l\033[?2004l\033[?1l\033>\033[m\033[?25h";

/* A signal handler takes no argument of ours, so this cannot travel in a struct. */
static struct {
    struct termios shell;
    char farewell[256];
    struct sigaction before[G_N_ELEMENTS(fatal_signals)];
    char stack[64 * 1024]; /* for when the thread's own has overflowed */
} rescue;

static void rescue_disarm(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &rescue.before[i], NULL);
}

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    rescue_disarm();
    tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.shell);
    G_GNUC_UNUSED const ssize_t written =
        write(STDOUT_FILENO, rescue.farewell, strlen(rescue.farewell));
    /* After a real fault, returning repeats it, which leaves a core that points at the cause. */
    if (info->si_code <= 0 || number == SIGTRAP || number == SIGXCPU)
        raise(number);
}

/* From now on a fatal signal first restores the modes `shell` and sends `leave`, the terminal's
 * way back to its main screen. Both are copied. The signal then takes its usual course. */
static void rescue_arm(const struct termios *shell, const char *leave)
{
    rescue.shell = *shell;
    g_snprintf(rescue.farewell, sizeof rescue.farewell,
               "%s%s\nwarptutor was stopped by a fault or a signal. Your answers and kernels are "
               "saved.\n",
               plain_modes, leave);
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){ .ss_sp = rescue.stack, .ss_size = sizeof rescue.stack }, NULL);
    const struct sigaction action = { .sa_sigaction = on_fatal_signal,
                                      .sa_flags = SA_SIGINFO | SA_ONSTACK };
    for (gsize i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &rescue.before[i]);
}

/* ---- The learner's own text editor ---- */

enum { SHELL_NOT_FOUND = 127 };

/* These editors accept +LINE. The first that is installed is used when $EDITOR is not set. */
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

/* Runs $VISUAL, else $EDITOR, else a common editor that is installed, on this terminal, and waits.
 * `line` is passed to the editors known to take one. Fails if the editor does. */
static gboolean editor_run(const char *path, guint line, GError **error)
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

/* ---- The screen ---- */

struct Terminal {
    SCREEN *screen;
    Keyboard *keyboard;
    attr_t attributes[INK_COUNT];
    gboolean coloured;
};

/* The 256-colour shades are of middle lightness, so that each reads on black and on white. */
static const struct {
    short of_256, of_8;
    attr_t without_colour;
} palette[INK_COUNT] = {
    [INK_PLAIN] = { -1, -1, A_NORMAL },          [INK_FAINT] = { 244, -1, A_DIM },
    [INK_ACCENT] = { 32, COLOR_CYAN, A_BOLD },   [INK_GOOD] = { 29, COLOR_GREEN, A_BOLD },
    [INK_BAD] = { 167, COLOR_RED, A_BOLD },      [INK_WARN] = { 166, COLOR_MAGENTA, A_BOLD },
    [INK_CODE] = { 30, COLOR_CYAN, A_NORMAL },   [INK_KEYWORD] = { 134, COLOR_MAGENTA, A_BOLD },
    [INK_NUMBER] = { 130, COLOR_RED, A_NORMAL },
};

static void choose_colours(Terminal *terminal)
{
    const char *no_color = g_getenv("NO_COLOR");
    terminal->coloured = !(no_color && *no_color) && has_colors() && start_color() == OK &&
                         use_default_colors() == OK;
    for (int ink = 1; ink < INK_COUNT; ink++) {
        const short colour = COLORS >= 256 ? palette[ink].of_256 : palette[ink].of_8;
        if (terminal->coloured && colour >= 0)
            init_pair((short)ink, colour, -1);
        else
            terminal->attributes[ink] = palette[ink].without_colour;
    }
}

static void bracket_pastes(gboolean on)
{
    fputs(on ? "\033[?2004h" : "\033[?2004l", stdout);
    fflush(stdout);
}

static void leave(void)
{
    bracket_pastes(FALSE);
    endwin();
}

static void come_back(void)
{
    reset_prog_mode();
    clearok(curscr, TRUE);
    bracket_pastes(TRUE);
}

Terminal *terminal_open(GError **error)
{
    struct termios shell = { 0 };
    tcgetattr(STDOUT_FILENO, &shell);
    SCREEN *screen = newterm(NULL, stdout, stdin);
    if (!screen || !tigetstr("cup")) {
        if (screen)
            endwin();
        input_error(error, "cannot draw on a terminal of type '%s'; try TERM=xterm-256color",
                    g_getenv("TERM") ? g_getenv("TERM") : "");
        return NULL;
    }
    rescue_arm(&shell, tigetstr("rmcup") ? tigetstr("rmcup") : "");
    Terminal *terminal = g_new0(Terminal, 1);
    terminal->screen = screen;
    terminal->keyboard = keyboard_new();
    choose_colours(terminal);
    def_prog_mode();
    bracket_pastes(TRUE);
    return terminal;
}

void terminal_close(Terminal *terminal)
{
    leave();
    rescue_disarm();
    delscreen(terminal->screen);
    keyboard_free(terminal->keyboard);
    g_free(terminal);
}

Canvas terminal_canvas(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && is_term_resized(size.ws_row, size.ws_col)) {
        resize_term(size.ws_row, size.ws_col);
        clearok(curscr, TRUE);
    }
    return canvas_new(COLS, LINES);
}

static void show_cell(const Terminal *terminal, int x, int y, gunichar c, Ink ink)
{
    const int colour = (int)(ink & INK_COLOUR_MASK);
    const attr_t own = terminal->attributes[colour];
    const attr_t attributes =
        own | (ink & INK_BOLD ? A_BOLD : 0) | (ink & INK_ITALIC ? A_ITALIC : 0) |
        (ink & INK_UNDERLINE ? A_UNDERLINE : 0) | (ink & INK_REVERSE ? A_REVERSE : 0);
    const wchar_t text[] = { (wchar_t)c, 0 };
    cchar_t cell;
    setcchar(&cell, text, attributes, (short)(terminal->coloured && !own ? colour : 0), NULL);
    mvadd_wch(y, x, &cell);
}

/* Half of a wide character, left by clipping or by a dialog on top, shows as a space. */
static gunichar whole_character(Canvas canvas, int x, int y)
{
    const gunichar c = canvas_at(canvas, x, y)->c;
    const Cell *next = canvas_at(canvas, x + 1, y);
    return !c || (g_unichar_iswide(c) && (!next || next->c)) ? ' ' : c;
}

void terminal_show(const Terminal *terminal, Canvas canvas)
{
    int cursor_x = -1, cursor_y = -1;
    erase();
    for (int y = 0; y < canvas.height; y++)
        for (int x = 0; x < canvas.width; x++) {
            const Ink ink = canvas_at(canvas, x, y)->ink;
            const gunichar c = whole_character(canvas, x, y);
            if (ink & INK_CURSOR) {
                cursor_x = x;
                cursor_y = y;
            }
            if (c != ' ' || ink != INK_PLAIN)
                show_cell(terminal, x, y, c, ink);
            x += g_unichar_iswide(c);
        }
    move(MAX(cursor_y, 0), MAX(cursor_x, 0));
    refresh();
    curs_set(cursor_x >= 0);
}

gboolean terminal_read(Terminal *terminal, Key *key)
{
    if (!keyboard_read(terminal->keyboard, key))
        return FALSE;
    if (key_is(key, "^L"))
        clearok(curscr, TRUE);
    return TRUE;
}

static void ignore_signal(int number)
{
    (void)number;
}

/* While the terminal is lent out, Ctrl-C is the borrower's and Ctrl-Z must not wake curses. An
 * empty handler, unlike SIG_IGN, is not handed down to the borrower. */
static const struct {
    int number;
    void (*handler)(int);
} lent_signals[] = { { SIGINT, ignore_signal }, { SIGQUIT, ignore_signal }, { SIGTSTP, SIG_DFL } };

typedef struct {
    struct sigaction before[G_N_ELEMENTS(lent_signals)];
} Loan;

static Loan lend(void)
{
    Loan loan;
    for (gsize i = 0; i < G_N_ELEMENTS(lent_signals); i++) {
        const struct sigaction action = { .sa_handler = lent_signals[i].handler };
        sigaction(lent_signals[i].number, &action, &loan.before[i]);
    }
    leave();
    return loan;
}

static void take_back(const Loan *loan)
{
    come_back();
    for (gsize i = 0; i < G_N_ELEMENTS(lent_signals); i++)
        sigaction(lent_signals[i].number, &loan->before[i], NULL);
}

void terminal_suspend(void)
{
    const Loan loan = lend();
    kill(0, SIGTSTP);
    take_back(&loan);
}

gboolean terminal_edit(const char *path, guint line, GError **error)
{
    const Loan loan = lend();
    const gboolean edited = editor_run(path, line, error);
    take_back(&loan);
    return edited;
}
