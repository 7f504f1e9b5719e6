#include "cli/mark_output.h"

#include "cli/cli.h"
#include "cli/printout.h"

void cli_print_mark(const Mark *mark)
{
    if (mark->verdict == MARK_CORRECT)
        cli_print_styled(STYLE_GOOD,
                         mark->follow_through ? "Correct by follow-through" : "Correct");
    else if (mark->verdict == MARK_RECORDED)
        cli_print_styled(STYLE_BOLD, "Recorded");
    else if (mark->verdict != MARK_WRONG)
        cli_print_styled(STYLE_WARN, "Invalid, and not counted");
    else if (mark->credit > 0)
        cli_print_styled(STYLE_BAD, "Wrong, with %.0f%% of the points", 100 * mark->credit);
    else
        cli_print_styled(STYLE_BAD, "Wrong");
    cli_print("%s%s\n", *mark->read_as ? ": read as " : ".", mark->read_as);
    if (mark->verdict == MARK_INVALID) /* it may quote what was typed, which is no Markdown */
        cli_print("%s\n", mark->feedback);
    else if (*mark->feedback)
        printout_markdown("", mark->feedback);
}
