#include "tui/term/key.h"

#include <curses.h>

gboolean key_is(const Key *key, const char *names)
{
    if (key->kind != KEY_PRESSED)
        return FALSE;
    const gsize length = strlen(key->name);
    for (const char *name = names; *name; name += strspn(name, " ")) {
        const gsize span = strcspn(name, " ");
        if (span == length && strncmp(name, key->name, length) == 0)
            return TRUE;
        name += span;
    }
    return FALSE;
}

enum { ESCAPE = 27, ESCAPE_DELAY_MS = 25, PASTE_LIMIT = 64 * 1024, WHEEL_STEPS = 3 };
enum { PASTE_PATIENCE_US = 2 * G_USEC_PER_SEC };
enum { PASTE_START = KEY_MAX + 1000, PASTE_END, WORD_LEFT, WORD_RIGHT, WORD_RUBOUT, RUBOUT = 127 };

struct Keyboard {
    GString *text; /* the bytes of a character or a paste, so far */
    gboolean pasting, text_delivered;
    gint64 last_read; /* microseconds */
    char name[8];
};

/* A key has a sequence here if terminals send it even where their terminfo entry omits it. */
static const struct {
    int code;
    const char *name, *sequence;
} named_keys[] = {
    { '\r', "Enter", NULL },
    { '\n', "Enter", NULL },
    { KEY_ENTER, "Enter", NULL },
    { '\t', "Tab", NULL },
    { ESCAPE, "Esc", NULL },
    { '\b', "Backspace", NULL },
    { RUBOUT, "Backspace", NULL },
    { KEY_BACKSPACE, "Backspace", NULL },
    { KEY_BTAB, "Shift-Tab", "\033[Z" },
    { KEY_DC, "Del", "\033[3~" },
    { KEY_UP, "Up", "\033[A" },
    { KEY_DOWN, "Down", "\033[B" },
    { KEY_RIGHT, "Right", "\033[C" },
    { KEY_LEFT, "Left", "\033[D" },
    { KEY_SRIGHT, "Shift-Right", "\033[1;2C" },
    { KEY_SLEFT, "Shift-Left", "\033[1;2D" },
    { KEY_HOME, "Home", "\033[H" },
    { KEY_HOME, "Home", "\033[1~" },
    { KEY_END, "End", "\033[F" },
    { KEY_END, "End", "\033[4~" },
    { KEY_PPAGE, "PgUp", "\033[5~" },
    { KEY_NPAGE, "PgDn", "\033[6~" },
    { WORD_LEFT, "Alt-b", "\033b" },
    { WORD_LEFT, "Alt-b", "\033[1;5D" },
    { WORD_LEFT, "Alt-b", "\033[1;3D" },
    { WORD_RIGHT, "Alt-f", "\033f" },
    { WORD_RIGHT, "Alt-f", "\033[1;5C" },
    { WORD_RIGHT, "Alt-f", "\033[1;3C" },
    { WORD_RUBOUT, "^W", "\033\177" },
    { PASTE_START, NULL, "\033[200~" },
    { PASTE_END, NULL, "\033[201~" },
};

Keyboard *keyboard_new(void)
{
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    if (!g_getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    /* After an event that is not in the mask, getch would wait for another. */
    mousemask(ALL_MOUSE_EVENTS, NULL);
    mouseinterval(0);
    for (gsize i = 0; i < G_N_ELEMENTS(named_keys); i++)
        if (named_keys[i].sequence)
            define_key(named_keys[i].sequence, named_keys[i].code);

    Keyboard *keyboard = g_new0(Keyboard, 1);
    keyboard->text = g_string_new(NULL);
    return keyboard;
}

void keyboard_free(Keyboard *keyboard)
{
    g_string_free(keyboard->text, TRUE);
    g_free(keyboard);
}

static gboolean read_mouse(Key *key)
{
    const mmask_t wheel = BUTTON4_PRESSED | BUTTON5_PRESSED,
                  click = BUTTON1_PRESSED | BUTTON1_CLICKED;
    for (MEVENT event; getmouse(&event) == OK;)
        if (event.bstate & (wheel | click)) {
            *key = (Key){ .kind = event.bstate & wheel ? KEY_WHEELED : KEY_CLICKED,
                          .x = event.x,
                          .y = event.y,
                          .steps = event.bstate & BUTTON4_PRESSED ? -WHEEL_STEPS : WHEEL_STEPS };
            return TRUE;
        }
    return FALSE;
}

static gboolean read_pasted(Keyboard *keyboard, int code, Key *key)
{
    if (code == PASTE_END) {
        keyboard->pasting = FALSE;
        keyboard->text_delivered = TRUE;
        *key = (Key){ .kind = KEY_PASTED, .text = keyboard->text->str };
        return TRUE;
    }
    if (code > 0 && code <= G_MAXUINT8 && keyboard->text->len < PASTE_LIMIT)
        g_string_append_c(keyboard->text, (char)code);
    return FALSE;
}

/* Terminals send UTF-8 even when the locale has not been told so. */
static gboolean read_typed(Keyboard *keyboard, int byte, Key *key)
{
    GString *text = keyboard->text;
    if (byte < 0x80)
        g_string_truncate(text, 0);
    g_string_append_c(text, (char)byte);
    const gunichar c = g_utf8_get_char_validated(text->str, (gssize)text->len);
    keyboard->text_delivered = c != (gunichar)-2;
    *key = (Key){ .name = c == ' ' ? "Space" : text->str, .text = text->str };
    return g_unichar_validate(c);
}

static gboolean decode(Keyboard *keyboard, int code, Key *key)
{
    if (keyboard->text_delivered || code == PASTE_START)
        g_string_truncate(keyboard->text, 0);
    keyboard->text_delivered = FALSE;
    /* A paste whose end never comes must not swallow every key after it. */
    const gint64 now = g_get_monotonic_time();
    keyboard->pasting =
        code == PASTE_START || (keyboard->pasting && now - keyboard->last_read < PASTE_PATIENCE_US);
    keyboard->last_read = now;
    if (keyboard->pasting)
        return read_pasted(keyboard, code, key);
    if (code == KEY_MOUSE)
        return read_mouse(key);

    for (gsize i = 0; i < G_N_ELEMENTS(named_keys); i++)
        if (named_keys[i].code == code) {
            *key = (Key){ .name = named_keys[i].name };
            return key->name != NULL;
        }
    if (code >= ' ' && code <= G_MAXUINT8)
        return read_typed(keyboard, code, key);
    if (code < ' ')
        g_snprintf(keyboard->name, sizeof keyboard->name, "^%c", '@' + code);
    else if (code >= KEY_F(1) && code <= KEY_F(12))
        g_snprintf(keyboard->name, sizeof keyboard->name, "F%d", code - KEY_F0);
    else
        return FALSE;
    *key = (Key){ .name = keyboard->name };
    return TRUE;
}

gboolean keyboard_read(Keyboard *keyboard, Key *key)
{
    for (int code = getch(); code != ERR; code = getch())
        if (decode(keyboard, code, key))
            return TRUE;
    return FALSE;
}
