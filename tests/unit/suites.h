/* Declares every suite: NAME_test.c defines `Suite *NAME_suite(void)`. */
#pragma once

#include <check.h>

#define SUITE(name) Suite *name##_suite(void);
#include "suites.inc"
#undef SUITE
