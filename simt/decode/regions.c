#include "simt/decode/regions.h"

#include "simt/decode/instr.h"

/* The most PTX instructions that a branch may pass over, and still become a predicate. */
enum { MAX_PREDICATED = 12 };

static uint32_t jump_targets(const Instr *instr, uint32_t targets[2])
{
    targets[0] = instr->target;
    targets[1] = instr->other;
    return instr->op == OP_BRANCH ? 2 : instr->op == OP_JUMP;
}

JumpSources *jump_sources_find(const Code *code)
{
    JumpSources *sources = g_new0(JumpSources, code->instrs->len + 1);
    for (uint32_t pc = 0; pc <= code->instrs->len; pc++)
        sources[pc].lowest = NO_PC;
    for (uint32_t pc = 0; pc < code->instrs->len; pc++) {
        uint32_t targets[2];
        for (uint32_t i = jump_targets(code_instr(code, pc), targets); i-- > 0;) {
            JumpSources *to = &sources[MIN(targets[i], code->instrs->len)];
            *to = (JumpSources){ MIN(to->lowest, pc), MAX(to->highest, pc) };
        }
    }
    return sources;
}

static bool comes_from(JumpSources sources, uint32_t first, uint32_t last)
{
    return sources.lowest >= first && sources.highest <= last;
}

static bool leads_to_exit(const Code *code, uint32_t pc)
{
    while (pc < code->instrs->len && code_instr(code, pc)->op == OP_JUMP &&
           code_instr(code, pc)->target > pc)
        pc = code_instr(code, pc)->target;
    return pc >= code->instrs->len || code_instr(code, pc)->op == OP_EXIT;
}

static bool can_be_predicated(const Instr *instr)
{
    if (instr->op == OP_ALU)
        return !instr_is(instr, "div") && !instr_is(instr, "rem") &&
               !((instr_is(instr, "sqrt") || instr_is(instr, "rcp")) && instr_has(instr, "rn"));
    return instr->op < OP_EXIT || instr->op == OP_POLL || instr->op == OP_ATOMIC ||
           instr->op == OP_ASYNC_COPY || instr->op == OP_LINE;
}

/* Whether all from the branch at `pc` to its join is one short stretch, entered only there. */
static bool is_short_branch(const Code *code, const JumpSources *sources, uint32_t pc)
{
    const uint32_t join = code_instr(code, pc)->join;
    if (join == NO_PC || join <= pc || leads_to_exit(code, join))
        return false;
    uint32_t count = 0;
    for (uint32_t at = pc; at < join; at++) {
        const Instr *instr = code_instr(code, at);
        uint32_t targets[2];
        for (uint32_t i = jump_targets(instr, targets); i-- > 0;)
            if (targets[i] <= at || targets[i] > join)
                return false;
        if (at == pc)
            continue;
        count += instr->op != OP_MOVE && instr->op != OP_JUMP && instr->op != OP_LINE &&
                 (instr->ptx != instr[-1].ptx || instr[-1].op == OP_LINE);
        if (count > MAX_PREDICATED || !can_be_predicated(instr) || !comes_from(sources[at], pc, at))
            return false;
    }
    return true;
}

uint32_t region_end(const Code *code, const JumpSources *sources, uint32_t first)
{
    for (uint32_t pc = first;; pc++) {
        const Instr *instr = code_instr(code, pc);
        if (pc + 1 == code->instrs->len)
            return pc;
        if (!instr_ends_segment(instr))
            continue;
        if (instr->op == OP_BRANCH && is_short_branch(code, sources, pc))
            pc = instr->join - 1;
        else if (instr->op != OP_JUMP || instr->target != pc + 1)
            return pc;
        if (!comes_from(sources[pc + 1], first, pc))
            return pc;
    }
}
