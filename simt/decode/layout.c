#include "simt/decode/layout.h"

#include "simt/decode/code.h"

/* Beyond any thread's local memory; keeps the sums below from overflowing. */
enum { MAX_FRAME_SLOTS = 1 << 22 };

typedef struct {
    uint32_t block, last_use, n_sets;
    bool is_seen, is_placed, is_live;
} Life;

typedef struct {
    const PtxFunction *function;
    SlotLayout *layout;
    Life *lives;
    uint32_t at; /* the instruction being visited */
    uint32_t n_temporaries;
    GArray *free_slots[2]; /* of one word, and of two */
} Planner;

typedef void Visit(Planner *planner, const PtxVariable *variable, bool is_set);

uint32_t layout_words(const PtxVariable *variable)
{
    return (uint32_t)MIN((MAX(variable->size, 1) + 3) / 4, MAX_FRAME_SLOTS);
}

static void visit_operand(Planner *planner, const PtxOperand *operand, bool is_set, Visit *visit)
{
    for (uint32_t i = 0; i < operand->n_items; i++)
        visit_operand(planner, &operand->items[i], is_set, visit);
    if (operand->variable && operand->variable->owner == planner->function)
        visit(planner, operand->variable, is_set && operand->kind == PTX_OPERAND_VARIABLE);
}

/* Sources first, then destinations. */
static void visit_instruction(Planner *planner, Visit *visit)
{
    const PtxInstruction *instruction = &planner->function->instructions[planner->at];
    if (instruction->guard && instruction->guard->owner == planner->function)
        visit(planner, instruction->guard, false);
    for (uint32_t i = instruction->n_operands; i-- > 0;)
        visit_operand(planner, &instruction->operands[i], i == 0, visit);
}

static void note_use(Planner *planner, const PtxVariable *variable, bool is_set)
{
    Life *life = &planner->lives[variable->index];
    RegisterHome *home = &planner->layout->homes[variable->index];
    const uint32_t block = planner->layout->flow->block_of[planner->at];
    if (!life->is_seen) {
        life->is_seen = true;
        life->block = block;
        home->is_temporary = is_set && variable->space == PTX_REG && variable->size <= 8 &&
                             !flow_stands_alone(&planner->function->instructions[planner->at]);
    }
    home->is_temporary &= life->block == block;
    life->last_use = planner->at;
    life->n_sets += is_set;
    home->is_read |= !is_set;
    home->is_set_once = life->n_sets == 1;
}

static uint32_t reserve(uint32_t *top, const PtxVariable *variable)
{
    const uint32_t align = CLAMP(variable->align / 4, 1, FRAME_ALIGN_SLOTS);
    const uint32_t slot = variable->space == PTX_REG ? *top : (*top + align - 1) / align * align;
    *top = MIN(slot + layout_words(variable), MAX_FRAME_SLOTS);
    return slot;
}

static void place(Planner *planner, const PtxVariable *variable, uint32_t *top)
{
    planner->layout->homes[variable->index].slot = reserve(top, variable);
    planner->layout->homes[variable->index].is_temporary = false;
    planner->lives[variable->index].is_placed = true;
}

/* The .param variables of one call live only until the next, so all calls share an area. */
static void place_call_parameters(Planner *planner)
{
    const uint32_t start = planner->layout->n_slots;
    for (uint32_t i = 0; i < planner->function->n_instructions; i++) {
        const PtxInstruction *call = &planner->function->instructions[i];
        uint32_t top = start;
        for (uint32_t o = 0; o < call->n_operands && mnemonic_is(call->mnemonic, "call"); o++) {
            for (uint32_t k = 0; k < call->operands[o].n_items; k++) {
                const PtxVariable *variable = call->operands[o].items[k].variable;
                if (variable && variable->owner == planner->function &&
                    variable->space == PTX_PARAM && !planner->lives[variable->index].is_placed)
                    place(planner, variable, &top);
            }
        }
        planner->layout->n_slots = MAX(planner->layout->n_slots, top);
    }
}

static void place_lasting(Planner *planner)
{
    const PtxFunction *function = planner->function;
    SlotLayout *layout = planner->layout;
    for (uint32_t i = 0; i < function->n_parameters; i++)
        place(planner, function->parameters[i], &layout->n_slots);
    layout->return_pc = layout->n_slots++;
    layout->n_parameter_slots = layout->n_slots;
    for (uint32_t i = 0; i < function->n_results; i++)
        place(planner, function->results[i], &layout->n_slots);
    place_call_parameters(planner);
    for (uint32_t i = 0; i < function->n_variables; i++) {
        const PtxVariable *variable = function->variables[i];
        if (variable->space <= PTX_LOCAL && !planner->lives[i].is_placed &&
            !layout->homes[i].is_temporary)
            place(planner, variable, &layout->n_slots);
    }
}

static void take_slot(Planner *planner, const PtxVariable *variable, bool is_set)
{
    RegisterHome *home = &planner->layout->homes[variable->index];
    Life *life = &planner->lives[variable->index];
    if (!is_set || !home->is_temporary || life->is_live)
        return;
    GArray *pool = planner->free_slots[layout_words(variable) - 1];
    if (pool->len > 0) {
        home->slot = g_array_index(pool, uint32_t, pool->len - 1);
        g_array_set_size(pool, pool->len - 1);
    } else if (planner->n_temporaries + 2 <= TEMPORARY_SLOTS) {
        home->slot = reserve(&planner->n_temporaries, variable);
    } else {
        place(planner, variable, &planner->layout->n_slots);
    }
    life->is_live = home->is_temporary;
}

static void return_slot(Planner *planner, const PtxVariable *variable, G_GNUC_UNUSED bool is_set)
{
    Life *life = &planner->lives[variable->index];
    if (life->is_live && life->last_use == planner->at) {
        life->is_live = false;
        g_array_append_val(planner->free_slots[layout_words(variable) - 1],
                           planner->layout->homes[variable->index].slot);
    }
}

static void find_frame_pointers(Planner *planner)
{
    const PtxFunction *function = planner->function;
    SlotLayout *layout = planner->layout;
    for (uint32_t i = 0; i < function->n_variables; i++)
        if (function->variables[i]->space == PTX_LOCAL &&
            g_str_has_prefix(function->variables[i]->name, "__local_depot"))
            layout->depot = function->variables[i];
    for (uint32_t i = 0; layout->depot && i < function->n_variables; i++) {
        const char *name = function->variables[i]->name;
        layout->homes[i].is_frame_pointer =
            layout->homes[i].is_set_once && (g_str_equal(name, "%SP") || g_str_equal(name, "%SPL"));
    }
}

/* A variable without a home gets two words of its own, and its registers last. */
static void place_source_variables(Planner *planner)
{
    const PtxFunction *function = planner->function;
    SlotLayout *layout = planner->layout;
    for (uint32_t i = 0; i < function->n_variables; i++)
        if (function->variables[i]->holds_variable && !planner->lives[i].is_placed)
            place(planner, function->variables[i], &layout->n_slots);
    layout->variable_slots = g_new(uint32_t, function->n_source_variables + 1);
    for (uint32_t i = 0; i < function->n_source_variables; i++) {
        const PtxSourceVariable *variable = &function->source_variables[i];
        layout->variable_slots[i] =
            variable->home ? layout->homes[variable->home->index].slot + variable->offset / 4
                           : layout->n_slots;
        layout->n_slots += variable->home ? 0 : 2;
    }
}

SlotLayout *layout_new(const PtxFunction *function, bool keeps_variables)
{
    SlotLayout *layout = g_new0(SlotLayout, 1);
    layout->flow = flow_new(function);
    layout->homes = g_new0(RegisterHome, function->n_variables + 1);
    g_autofree Life *lives = g_new0(Life, function->n_variables + 1);
    g_autoptr(GArray) narrow = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) wide = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Planner planner = { function, layout, lives, 0, 0, { narrow, wide } };

    for (planner.at = 0; planner.at < function->n_instructions; planner.at++)
        visit_instruction(&planner, note_use);
    find_frame_pointers(&planner);
    place_lasting(&planner);
    if (keeps_variables)
        place_source_variables(&planner);
    for (planner.at = 0; planner.at < function->n_instructions; planner.at++) {
        visit_instruction(&planner, take_slot);
        visit_instruction(&planner, return_slot);
    }
    return layout;
}

void layout_free(SlotLayout *layout)
{
    if (!layout)
        return;
    flow_free(layout->flow);
    g_free(layout->homes);
    g_free(layout->variable_slots);
    g_free(layout);
}
