/* The commands. Each gets its own arguments, with its name as argv[0]. */
#pragma once

#include "cli/cli.h"

/* A command without a summary is a worker that this program starts for itself. */
#define COMMANDS(X)                                                          \
    X(tui, "tui", "open the tutor (the same as no command)")                 \
    X(init, "init", "set your student id, or an instructor's course")        \
    X(list, "list", "list the exercises and labs, with your progress")       \
    X(lesson, "lesson", "print a lesson, with its drawings")                 \
    X(show, "show", "print an exercise")                                     \
    X(glossary, "glossary", "say what a term means")                         \
    X(search, "search", "find words in the lessons and the glossary")        \
    X(answer, "answer", "answer one part of an exercise")                    \
    X(drill, "drill", "practise on fresh numbers, weak skills first")        \
    X(exam, "exam", "sit a timed mock exam")                                 \
    X(solve, "solve", "use the solver as a calculator")                      \
    X(run, "run", "compile, check and measure a CUDA file")                  \
    X(trace, "trace", "show a kernel's warps, lanes and iterations by line") \
    X(profile, "profile", "predict a kernel's time on a GPU, and say why")   \
    X(debug, "debug", "step through a kernel, with every lane in view")      \
    X(exec, "exec", "build and run a whole CUDA program with no GPU")        \
    X(nvcc, "nvcc", "stand in for nvcc in make or CMake")                    \
    X(submit, "submit", "pack your answers and labs into a zip")             \
    X(grade, "grade", "mark a class's submissions")                          \
    X(merge, "merge", "join the shards of a grading run")                    \
    X(review, "review", "decide what waits for a person, and mark by hand")  \
    X(gradebook, "gradebook", "join the marks of a term's assignments")      \
    X(course, "course", "start, check, print or package a course")           \
    X(doctor, "doctor", "say what was found: compiler, sandbox, GPU")        \
    X(compile_worker, "compile-worker", NULL)                                \
    X(gpu_worker, "gpu-worker", NULL)                                        \
    X(grade_worker, "grade-worker", NULL)

#define AS_PROTOTYPE(id, ...) ExitStatus cmd_##id(int argc, char **argv);
COMMANDS(AS_PROTOTYPE)
#undef AS_PROTOTYPE
