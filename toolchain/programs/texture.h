/* What a texture object or a surface object points at. libcudart/textures.c fills it in, and the
 * functions in include/wt_textures.cuh read it. The enumerations have CUDA's values. */
#pragma once

enum { WT_SIGNED, WT_UNSIGNED, WT_FLOAT };
enum { WT_WRAP, WT_CLAMP, WT_MIRROR, WT_BORDER };

typedef struct {
    unsigned long long address; /* of the first element */
    unsigned long long pitch;   /* bytes from one row to the next */
    int size[3];                /* in elements; at least 1 */
    int channels, channel_bytes, kind;
    int address_mode[3];
    int interpolates, reads_normalised, has_normalised_coordinates;
    float border[4];
} WtTexture;
