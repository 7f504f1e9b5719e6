/* The generator behind variants: FNV-1a for text, and SplitMix64's finaliser to stir.
 *
 * Each value is drawn from a seed made of its own name, not from a shared stream, so adding a
 * parameter or an exercise moves no other. Students' stored answers depend on every bit of this:
 * it must never change. */
#pragma once

#include <glib.h>

typedef guint64 Seed;

static inline Seed seed_mix(Seed seed, guint64 value)
{
    guint64 z = (seed ^ value) + G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) * (value | 1);
    z = (z ^ (z >> 30)) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

static inline Seed seed_of_text(const char *text)
{
    guint64 hash = G_GUINT64_CONSTANT(0xcbf29ce484222325);
    for (; *text; text++)
        hash = (hash ^ (guchar)*text) * G_GUINT64_CONSTANT(0x100000001b3);
    return hash;
}

/* From 0 to `count` - 1. */
static inline guint32 seed_below(Seed seed, guint32 count)
{
    return ((seed >> 32) * count) >> 32;
}
