/* Gives variables the names and shapes that the DWARF of -G output records. */
#pragma once

#include "simt/ptx/parser.h"

/* Leaves out whatever is missing, damaged or uncertain. */
void source_names_attach(PtxParser *parser);
