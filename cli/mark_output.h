/* A mark, as `answer` and `drill` print it. */
#pragma once

#include "answers/marking/mark.h"
#include "course/question.h"

void cli_print_mark(const Mark *mark);
