/* The GPUs that exercises and `solve` can name. */
#pragma once

#include <glib.h>

/* What one SM holds. A limit of 0 is not known, and limits nothing. */
typedef struct {
    guint warp_size;
    guint threads, blocks, registers, shared; /* per SM; shared memory in bytes */
    guint threads_per_block, registers_per_thread;
    guint shared_per_block;       /* without asking */
    guint shared_per_block_optin; /* after cudaFuncSetAttribute */
    /* How the chip rounds. A register_unit of 0 means that we have no hardware model of it. */
    guint shared_reserved, shared_unit; /* bytes per block */
    guint register_unit;                /* registers per warp */
    guint partitions;                   /* each with its own share of the registers */
} SmLimits;

typedef struct {
    const char *id;   /* "h100" */
    const char *name; /* "H100 SXM" */
    guint arch;       /* 90 for sm_90; 0 when it is not an NVIDIA chip */
    guint sms;        /* 0 when not known */
    /* Dense peaks in FLOP/s; 0 where the device has none. */
    double fp32_flops, fp16_flops, bf16_flops;
    double bandwidth;              /* bytes/s */
    double memory_bytes, l2_bytes; /* 0 when not known */
    SmLimits sm;
} Device;

guint device_count(void);
const Device *device_at(guint index);

/* By id or name, ignoring case, spaces and hyphens. The error lists the ids. */
const Device *device_find(const char *id, GError **error);

/* The same, or the device that a file ending in .json describes. The caller frees it with g_free.
 */
Device *device_load(const char *id_or_path, GError **error);

/* The listed device that a real card is, by what its driver calls it; or NULL. */
const Device *device_of_card(const char *name, guint arch, guint sms);
