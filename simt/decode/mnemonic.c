/* Reads the modifiers and the type of the instruction being decoded. */
#include "simt/decode/decoder.h"

#include <string.h>

bool has_modifier(const Decoder *decoder, const char *name)
{
    const size_t length = strlen(name);
    for (const char *dot = decoder->ptx->mnemonic; (dot = strchr(dot, '.')); dot++)
        if (strncmp(dot + 1, name, length) == 0 && strchr(".:", dot[1 + length]))
            return true;
    return false;
}

uint32_t choose_modifier(Decoder *decoder, const char *const *names)
{
    for (uint32_t i = 0; names[i]; i++)
        if (has_modifier(decoder, names[i]))
            return i;
    decoder_refuse(decoder);
    return 0;
}

static const struct {
    const char *name;
    AluType type;
} types[] = {
    { "u32", { 32, ALU_INT, false } },    { "u64", { 64, ALU_INT, false } },
    { "f32", { 32, ALU_FLOAT, false } },  { "b32", { 32, ALU_INT, false } },
    { "b64", { 64, ALU_INT, false } },    { "pred", { 1, ALU_PRED, false } },
    { "s32", { 32, ALU_INT, true } },     { "s64", { 64, ALU_INT, true } },
    { "f64", { 64, ALU_FLOAT, false } },  { "b16", { 16, ALU_INT, false } },
    { "u16", { 16, ALU_INT, false } },    { "s16", { 16, ALU_INT, true } },
    { "b8", { 8, ALU_INT, false } },      { "u8", { 8, ALU_INT, false } },
    { "s8", { 8, ALU_INT, true } },       { "f16", { 16, ALU_INT, false } },
    { "bf16", { 16, ALU_INT, false } },   { "f16x2", { 32, ALU_INT, false } },
    { "bf16x2", { 32, ALU_INT, false } },
};

/* The type is usually last, but inline assembly may put other modifiers after it. */
static int find_type(const Decoder *decoder)
{
    const char *last = strrchr(decoder->ptx->mnemonic, '.');
    for (int i = 0; last && i < (int)G_N_ELEMENTS(types); i++)
        if (g_str_equal(last + 1, types[i].name))
            return i;
    for (int i = 0; i < (int)G_N_ELEMENTS(types); i++)
        if (has_modifier(decoder, types[i].name))
            return i;
    return -1;
}

const char *mnemonic_type_name(const Decoder *decoder)
{
    const int found = find_type(decoder);
    return found < 0 ? "" : types[found].name;
}

AluType mnemonic_type(Decoder *decoder)
{
    const int found = find_type(decoder);
    if (found < 0)
        decoder_refuse(decoder);
    return types[MAX(found, 0)].type;
}
