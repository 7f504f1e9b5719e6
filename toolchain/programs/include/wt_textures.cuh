/* Texture and surface functions, in place of CUDA's. A GPU has a unit that does this work. Here it
 * is ordinary loads and arithmetic, so that every check applies to it. */
#pragma once
#pragma GCC system_header

#include "texture.h"

/* The type of one channel: float, for float4 and for float. */
template <class T> __device__ auto __wt_channel_of(T *value, int) -> decltype(value->x);
template <class T> __device__ T __wt_channel_of(T *value, long);

static __device__ __forceinline__ char *__wt_element(const WtTexture *t, int x, int y, int z)
{
    return (char *)t->address + ((long long)z * t->size[1] + y) * t->pitch +
           (long long)x * t->channels * t->channel_bytes;
}

/* The index that an address mode makes of `i`, or -1 for the border. Wrapping and mirroring need
 * normalised coordinates. */
static __device__ __forceinline__ int __wt_index(const WtTexture *t, int axis, int i)
{
    const int n = t->size[axis], mode = t->address_mode[axis];
    if (i >= 0 && i < n)
        return i;
    if (mode == WT_BORDER)
        return -1;
    if (mode == WT_CLAMP || !t->has_normalised_coordinates)
        return i < 0 ? 0 : n - 1;
    const int period = mode == WT_WRAP ? n : 2 * n;
    i = (i % period + period) % period;
    return i < n ? i : period - 1 - i;
}

/* One channel of an element, as the bits of an int or of a float. */
static __device__ __forceinline__ int __wt_texel(const WtTexture *t, int x, int y, int z, int c)
{
    if (c >= t->channels)
        return 0;
    if (x < 0 || y < 0 || z < 0)
        return __float_as_int(t->border[c]);
    const char *at = __wt_element(t, x, y, z) + c * t->channel_bytes;
    if (t->channel_bytes == 4)
        return *(const int *)at;
    const bool is_signed = t->kind == WT_SIGNED, is_byte = t->channel_bytes == 1;
    const int bits = is_byte ? *(const unsigned char *)at : *(const unsigned short *)at;
    const int value = !is_signed ? bits : is_byte ? (signed char)bits : (short)bits;
    float real = 0;
    if (t->kind == WT_FLOAT)
        asm("cvt.f32.f16 %0, %1;" : "=f"(real) : "h"((unsigned short)bits));
    else if (t->reads_normalised)
        real = fmaxf((float)value / (float)((is_byte ? 0xff : 0xffff) >> is_signed), -1);
    else
        return value;
    return __float_as_int(real);
}

/* The first `axes` coordinates are filtered; the next one is a layer. The weights of linear
 * filtering have 8 bits after the point, as on a GPU. */
static __device__ __forceinline__ int __wt_sample(const WtTexture *t, int axes, float x, float y,
                                                  float z, int c)
{
    const float given[3] = { x, y, z };
    int low[3], high[3];
    float weight[3];
#pragma unroll
    for (int a = 0; a < 3; a++) {
        float at = a < axes && t->has_normalised_coordinates ? given[a] * t->size[a] : given[a];
        at = a < axes && t->interpolates ? floorf((at - 0.5f) * 256 + 0.5f) / 256 : floorf(at);
        const int whole = (int)floorf(at);
        weight[a] = at - floorf(at);
        low[a] = a < axes ? __wt_index(t, a, whole) : min(max(whole, 0), t->size[a] - 1);
        high[a] = a < axes && weight[a] > 0 ? __wt_index(t, a, whole + 1) : low[a];
    }
    if (!t->interpolates)
        return __wt_texel(t, low[0], low[1], low[2], c);
    float sum = 0;
#pragma unroll
    for (int corner = 0; corner < 1 << axes; corner++) {
        const float share = (corner & 1 ? weight[0] : 1 - weight[0]) *
                            (corner & 2 ? weight[1] : 1 - weight[1]) *
                            (corner & 4 ? weight[2] : 1 - weight[2]);
        if (share > 0)
            sum += share * __int_as_float(__wt_texel(t, corner & 1 ? high[0] : low[0],
                                                     corner & 2 ? high[1] : low[1],
                                                     corner & 4 ? high[2] : low[2], c));
    }
    return __float_as_int(sum);
}

/* With no axes, `index` is that of an element, and one outside the texture reads as 0. */
template <class T, int axes>
__device__ __forceinline__ T __wt_read(cudaTextureObject_t object, float x, float y, float z,
                                       int index = 0)
{
    typedef decltype(__wt_channel_of((T *)0, 0)) Channel;
    const WtTexture *t = (const WtTexture *)object;
    T result;
#pragma unroll
    for (int c = 0; c < (int)(sizeof(T) / sizeof(Channel)); c++) {
        const int bits = axes                                ? __wt_sample(t, axes, x, y, z, c)
                         : index >= 0 && index < t->size[0] ? __wt_texel(t, index, 0, 0, c)
                                                            : 0;
        ((Channel *)&result)[c] = (Channel)0.5f != 0 ? (Channel)__int_as_float(bits) : (Channel)bits;
    }
    return result;
}

/* Each function either returns its result or stores it through a first argument. */
#define __WT_UNPACK(...) __VA_ARGS__
#define __WT_TEXTURE(name, axes, parameters, ...)                                               \
    template <class T> __device__ T name(cudaTextureObject_t object, __WT_UNPACK parameters)    \
    {                                                                                           \
        return __wt_read<T, axes>(object, __VA_ARGS__);                                         \
    }                                                                                           \
    template <class T>                                                                          \
    __device__ void name(T *result, cudaTextureObject_t object, __WT_UNPACK parameters)         \
    {                                                                                           \
        *result = __wt_read<T, axes>(object, __VA_ARGS__);                                      \
    }
__WT_TEXTURE(tex1Dfetch, 0, (int x), 0, 0, 0, x)
__WT_TEXTURE(tex1D, 1, (float x), x, 0, 0)
__WT_TEXTURE(tex2D, 2, (float x, float y), x, y, 0)
__WT_TEXTURE(tex3D, 3, (float x, float y, float z), x, y, z)
__WT_TEXTURE(tex1DLayered, 1, (float x, int layer), x, 0, (float)layer)
__WT_TEXTURE(tex2DLayered, 2, (float x, float y, int layer), x, y, (float)layer)

/* A surface's x is in bytes. NULL stands for a place outside it that reads as 0. */
template <class T>
__device__ __forceinline__ T *__wt_place(cudaSurfaceObject_t object, int x, int y, int z,
                                         cudaSurfaceBoundaryMode mode)
{
    const WtTexture *t = (const WtTexture *)object;
    const int last = t->size[0] * t->channels * t->channel_bytes - (int)sizeof(T);
    const int cx = min(max(x, 0), last), cy = min(max(y, 0), t->size[1] - 1),
              cz = min(max(z, 0), t->size[2] - 1);
    const bool is_outside = cx != x || cy != y || cz != z;
    if (is_outside && mode == cudaBoundaryModeZero)
        return 0;
    /* An address before the array is reported as the fault that it is. */
    return is_outside && mode == cudaBoundaryModeTrap ? (T *)t->address - 1
                                                      : (T *)(__wt_element(t, 0, cy, cz) + cx);
}

#define __WT_MODE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define __WT_SURFACE(name, parameters, ...)                                                     \
    template <class T>                                                                          \
    __device__ T name##read(cudaSurfaceObject_t object, __WT_UNPACK parameters, __WT_MODE)      \
    {                                                                                           \
        const T *place = __wt_place<T>(object, __VA_ARGS__, mode);                              \
        return place ? *place : T();                                                            \
    }                                                                                           \
    template <class T>                                                                          \
    __device__ void name##read(T *result, cudaSurfaceObject_t object, __WT_UNPACK parameters,   \
                               __WT_MODE)                                                       \
    {                                                                                           \
        const T *place = __wt_place<T>(object, __VA_ARGS__, mode);                              \
        *result = place ? *place : T();                                                         \
    }                                                                                           \
    template <class T>                                                                          \
    __device__ void name##write(T value, cudaSurfaceObject_t object, __WT_UNPACK parameters,    \
                                __WT_MODE)                                                      \
    {                                                                                           \
        if (T *place = __wt_place<T>(object, __VA_ARGS__, mode))                                \
            *place = value;                                                                     \
    }
__WT_SURFACE(surf1D, (int x), x, 0, 0)
__WT_SURFACE(surf2D, (int x, int y), x, y, 0)
__WT_SURFACE(surf3D, (int x, int y, int z), x, y, z)
__WT_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
__WT_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)

/* Mipmaps, cube maps and gathers need memory that no call here can make, and that call is refused first. */
#define __WT_UNREACHABLE(name)                                                                  \
    template <class T, class... Rest> __device__ T name(cudaTextureObject_t, Rest...)           \
    {                                                                                           \
        __trap();                                                                               \
        return T();                                                                             \
    }
__WT_UNREACHABLE(tex1DLod)
__WT_UNREACHABLE(tex2DLod)
__WT_UNREACHABLE(tex3DLod)
__WT_UNREACHABLE(tex2DGrad)
__WT_UNREACHABLE(texCubemap)
__WT_UNREACHABLE(tex2Dgather)
