/* The actions of `warptutor course`. Each gets its own arguments, as a command does. */
#pragma once

#include "cli/cli.h"
#include "course/course.h"

#define COURSE_ACTIONS(X)                                                    \
    X(new, "start a course of your own")                                     \
    X(check, "try every exercise's variants, and run its kernels")           \
    X(key, "print students' questions and answers, for a paper quiz")        \
    X(students, "make the students' copy, without assessed labs' solutions") \
    X(gradescope, "build a Gradescope autograder")

#define AS_PROTOTYPE(name, ...) ExitStatus course_action_##name(int argc, char **argv);
COURSE_ACTIONS(AS_PROTOTYPE)
#undef AS_PROTOTYPE

/* The course that an author means: --course, else the one in the current folder, else the one that
 * other commands would use. */
Course *course_action_load(const CliArgs *args, GError **error);
