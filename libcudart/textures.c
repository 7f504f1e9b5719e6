/* cudaArrays, and the texture and surface objects that kernels read them through. An object is the
 * address of a WtTexture in constant memory, which the kernel's own code interprets. */
#include "libcudart/memory.h"

#include "toolchain/programs/texture.h"

enum { ARRAY_CUBEMAP = 4, ARRAY_GATHER = 8 };

EXPORT(ChannelFormat, cudaCreateChannelDesc, int x, int y, int z, int w, int kind)
{
    return (ChannelFormat){ { x, y, z, w }, kind };
}

/* 0 for a format that no texture can have. */
static int count_channels(const ChannelFormat *format)
{
    int count = 1;
    while (count < 4 && format->bits[count] == format->bits[0])
        count++;
    const int bits = format->bits[0];
    const bool is_valid = (bits == 8 || bits == 16 || bits == 32) && count != 3 &&
                          (count == 4 || format->bits[count] == 0) && format->kind <= WT_FLOAT;
    return is_valid ? count : 0;
}

static CudaError refuse_format(Runtime *runtime)
{
    return runtime_misuse(
        runtime, CUDA_INVALID_CHANNEL, VERDICT_BAD_LAUNCH,
        "Make it with cudaCreateChannelDesc<T>(), for a T such as float or uchar4.",
        "A format must have 1, 2 or 4 equal channels of 8, 16 or 32 bits.");
}

static CudaError make_array(Runtime *runtime, TextureArray **result, const ChannelFormat *format,
                            BoxSides extent, unsigned flags)
{
    if (!result || !format)
        return call_null_pointer(runtime);
    if (flags & (ARRAY_CUBEMAP | ARRAY_GATHER))
        call_refuse(flags & ARRAY_CUBEMAP ? "cudaArrayCubemap" : "cudaArrayTextureGather");
    if (count_channels(format) == 0)
        return refuse_format(runtime);
    const size_t element_bytes = (size_t)count_channels(format) * (size_t)format->bits[0] / 8;
    TextureArray array = { { NULL, extent.x * element_bytes, extent.x, MAX(extent.y, 1) },
                           extent,
                           element_bytes,
                           *format,
                           flags };
    const CudaError error =
        memory_allocate(runtime, WT_MEMORY_DEVICE, &array.rows.start,
                        array.rows.pitch * array.rows.height * MAX(extent.z, 1), NULL);
    *result = error ? NULL : g_memdup2(&array, sizeof array);
    return error;
}

CUDA_CALL(cudaMallocArray, TextureArray **array, const ChannelFormat *format, size_t width,
          size_t height, unsigned flags)
{
    return call_end(make_array(CALL_BEGIN(), array, format, (BoxSides){ width, height, 0 }, flags));
}

CUDA_CALL(cudaMalloc3DArray, TextureArray **array, const ChannelFormat *format, BoxSides extent,
          unsigned flags)
{
    return call_end(make_array(CALL_BEGIN(), array, format, extent, flags));
}

/* The description stays, so that a later use finds memory that was freed. */
CUDA_CALL(cudaFreeArray, const TextureArray *array)
{
    return call_end(runtime_release(CALL_BEGIN(), WT_MEMORY_DEVICE,
                                    array ? address_of(array->rows.start) : 0, 0));
}

CUDA_CALL(cudaArrayGetInfo, ChannelFormat *format, BoxSides *extent, unsigned *flags,
          const TextureArray *array)
{
    Runtime *runtime = CALL_BEGIN();
    if (!array)
        return call_end(call_null_pointer(runtime));
    if (format)
        *format = array->format;
    if (extent)
        *extent = array->extent;
    if (flags)
        *flags = array->flags;
    return call_end(CUDA_SUCCESS);
}

CUDA_CALL(cudaGetChannelDesc, ChannelFormat *format, const TextureArray *array)
{
    return cudaArrayGetInfo(format, NULL, NULL, array);
}

/* `x` is in bytes. */
static void *place_in(const TextureArray *array, size_t x, size_t y)
{
    return array ? pointer_to(address_of(array->rows.start) + y * array->rows.pitch + x) : NULL;
}

static size_t pitch_of(const TextureArray *array)
{
    return array ? array->rows.pitch : SIZE_MAX;
}

MOVE_CALLS(cudaMemcpyToArray, move_of(place_in(to, x, y), from, bytes, kind),
           const TextureArray *to, size_t x, size_t y, const void *from, size_t bytes, int kind)
MOVE_CALLS(cudaMemcpyFromArray, move_of(to, place_in(from, x, y), bytes, kind), void *to,
           const TextureArray *from, size_t x, size_t y, size_t bytes, int kind)
MOVE_CALLS(cudaMemcpy2DToArray,
           move_of_rows(place_in(to, x, y), pitch_of(to), from, pitch, width, height, kind),
           const TextureArray *to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
           size_t height, int kind)
MOVE_CALLS(cudaMemcpy2DFromArray,
           move_of_rows(to, pitch, place_in(from, x, y), pitch_of(from), width, height, kind),
           void *to, size_t pitch, const TextureArray *from, size_t x, size_t y, size_t width,
           size_t height, int kind)

/* ---- Objects ---- */

/* A cudaResourceDesc. */
typedef struct {
    enum { RESOURCE_ARRAY, RESOURCE_MIPMAP, RESOURCE_LINEAR, RESOURCE_ROWS } type;
    const void *start; /* or the array */
    ChannelFormat format;
    size_t width, height, pitch; /* the width of linear memory is in bytes */
} TextureResource;

/* A cudaTextureDesc, as far as it is read. */
typedef struct {
    int address_mode[3];
    int filter_mode, read_mode, is_srgb;
    float border[4];
    int has_normalised_coordinates;
} TextureSettings;

static WtTexture describe_resource(const TextureResource *resource)
{
    const TextureArray *array = resource->type == RESOURCE_ARRAY ? resource->start : NULL;
    const ChannelFormat *format = array ? &array->format : &resource->format;
    WtTexture texture = { .address = address_of(array ? array->rows.start : resource->start),
                          .pitch = array ? array->rows.pitch : resource->pitch,
                          .size = { (int)resource->width, (int)resource->height, 1 },
                          .channels = count_channels(format),
                          .channel_bytes = format->bits[0] / 8,
                          .kind = format->kind };
    if (array) {
        texture.size[0] = (int)array->extent.x;
        texture.size[1] = (int)MAX(array->extent.y, 1);
        texture.size[2] = (int)MAX(array->extent.z, 1);
    } else if (resource->type == RESOURCE_LINEAR && texture.channels) {
        texture.size[0] =
            (int)(resource->width / (size_t)(texture.channels * texture.channel_bytes));
        texture.size[1] = 1;
    }
    return texture;
}

static CudaError make_object(Runtime *runtime, uint64_t *object, const TextureResource *resource,
                             const TextureSettings *settings)
{
    if (!object || !resource || !settings || !resource->start)
        return call_null_pointer(runtime);
    if (settings->is_srgb)
        call_refuse("textures in sRGB");
    WtTexture texture = describe_resource(resource);
    memcpy(texture.address_mode, settings->address_mode, sizeof texture.address_mode);
    memcpy(texture.border, settings->border, sizeof texture.border);
    texture.interpolates = settings->filter_mode && resource->type != RESOURCE_LINEAR;
    texture.reads_normalised = settings->read_mode;
    texture.has_normalised_coordinates = settings->has_normalised_coordinates;
    if (texture.channels == 0)
        return refuse_format(runtime);
    if (texture.interpolates && texture.kind != WT_FLOAT && !texture.reads_normalised)
        return runtime_misuse(runtime, CUDA_INVALID_FILTER, VERDICT_BAD_LAUNCH,
                              "Use cudaFilterModePoint, or cudaReadModeNormalizedFloat.",
                              "Only a texture that is read as floats can be filtered.");
    Array *array = run_allocate(runtime_device(runtime), SPACE_CONSTANT, sizeof texture,
                                "the texture object", call_line());
    if (array) {
        array_write(array, 0, sizeof texture, &texture, NULL);
        array->is_read_only = true;
        *object = array->base;
    }
    return CUDA_SUCCESS;
}

CUDA_CALL(cudaCreateTextureObject, uint64_t *object, const TextureResource *resource,
          const TextureSettings *settings, const void *view)
{
    Runtime *runtime = CALL_BEGIN();
    if (view)
        call_refuse("cudaResourceViewDesc");
    return call_end(make_object(runtime, object, resource, settings));
}

CUDA_CALL(cudaCreateSurfaceObject, uint64_t *object, const TextureResource *resource)
{
    return call_end(make_object(CALL_BEGIN(), object, resource, &(TextureSettings){ 0 }));
}

static CudaError destroy_object(Runtime *runtime, uint64_t object)
{
    SimtRun *run = runtime_device(runtime);
    Array *array = run_array_at(run, object);
    if (array && array->space == SPACE_CONSTANT && array->is_allocated && !array->is_freed)
        run_release(run, array);
    return CUDA_SUCCESS;
}

CUDA_CALL(cudaDestroyTextureObject, uint64_t object)
{
    return call_end(destroy_object(CALL_BEGIN(), object));
}

CUDA_CALL(cudaDestroySurfaceObject, uint64_t object)
{
    return call_end(destroy_object(CALL_BEGIN(), object));
}
