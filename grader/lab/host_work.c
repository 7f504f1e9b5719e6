/* The counters leave the launcher out, so work done there would meet goals for nothing. */
#include "grader/lab/checker.h"

enum { BUSY_LAUNCHER = 20000 }; /* instructions; fewer is only setting up */

/* The problem's FLOPs, or the elements of its output if those are more. */
static double work_of(const Problem *problem)
{
    const Lab *lab = problem->lab;
    double work = lab_evaluate(lab, lab->flops, &problem->shape);
    for (uint32_t i = 0; i < lab->n_parameters; i++) {
        const ParameterRole role = lab->parameters[i].role;
        if (role == ROLE_OUTPUT || role == ROLE_INOUT)
            work = MAX(work, (double)(problem->arguments[i].rows * problem->arguments[i].columns));
    }
    return work;
}

void host_work_judge(Checker *checker, const Problem *problem, const Runtime *runtime,
                     uint32_t line)
{
    const SimtRun *run = runtime_device(runtime);
    const double work = work_of(problem);
    if ((double)simt_run_launcher_instructions(run) < MAX(work, BUSY_LAUNCHER))
        return;
    const SimtCounters kernels = simt_run_counters(run);
    Finding finding = { .kind = VERDICT_WRONG_RESULT,
                        .severity = SEVERITY_ERROR,
                        .line = line,
                        .message = "The launcher makes the output itself, and no kernel does.",
                        .advice = "Do the work in a __global__ kernel, and let solve launch it." };
    /* An instruction does at most four FLOPs. */
    if ((double)(kernels.thread_instructions + kernels.matrix_multiply_adds) >= work / 4) {
        /* A launcher that only checks the kernels' answer sends nothing to the device. */
        if (checker->lab->n_goals == 0 || !runtime_last_step(runtime, STEP_UPLOAD))
            return;
        finding.kind = VERDICT_UNSUPPORTED;
        finding.message = "The launcher does enough work to solve the problem by itself, and the "
                          "goals measure only kernels.";
    }
    checker_add(checker, &finding, NULL);
}
