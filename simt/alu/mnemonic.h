/* Takes a mnemonic apart. */
#pragma once

#include "simt/alu/opcode.h"

enum { MNEMONIC_MAX = 64 };

typedef struct {
    Modifiers is;                /* complete but for `family` and `row` */
    char name[MNEMONIC_MAX];     /* the words that `is` does not hold: "setp.and" */
    char spelling[MNEMONIC_MAX]; /* all but the types and the defaults: "setp.lt.and" */
} Mnemonic;

/* False if `text` is too long to be an arithmetic instruction. */
bool mnemonic_read(const char *text, Mnemonic *mnemonic);
