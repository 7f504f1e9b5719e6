/* cuRAND's host API. NVIDIA's library has generators that run on the host and give the very numbers
 * that it would give on a device. So each generator here is one of those, and what it makes is put
 * into device memory. The device API is all in headers, and needs nothing of this. */
#include "libcudart/graphs.h"
#include "libcudart/modules.h"
#include "toolchain/programs/stand_in.h"

#include <dlfcn.h>

enum { RANDOM_SUCCESS, RANDOM_NOT_INITIALIZED = 101, RANDOM_LAUNCH_FAILURE = 201 };

#define RANDOM_CALL(name, ...) EXPORT(int, name, __VA_ARGS__)

typedef struct {
    void *real;
    bool is_on_host;
    void *stream;
} Generator;

static void *real_function(const char *name)
{
    static const char *const folders[] = { STAND_IN_REAL "/lib64", STAND_IN_REAL "/lib", "lib64",
                                           "lib" };
    static void *library;
    for (gsize i = 0; !library && i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path =
            g_build_filename(modules_toolkit(), folders[i], "libcurand.so.10", NULL);
        library = dlopen(path, RTLD_NOW | RTLD_DEEPBIND);
    }
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        call_refuse("cuRAND without the toolkit's libcurand.so.10");
    return function;
}

/* Calls NVIDIA's function of this name, whose parameters have these types. */
#define REAL(name, ...) ((int (*)(__VA_ARGS__))real_function(#name))

static int leave(int status)
{
    call_leave();
    return status;
}

static int create(Generator **generator, int kind, bool is_on_host)
{
    *generator = g_new0(Generator, 1);
    (*generator)->is_on_host = is_on_host;
    return REAL(curandCreateGeneratorHost, void **, int)(&(*generator)->real, kind);
}

RANDOM_CALL(curandCreateGenerator, Generator **generator, int kind)
{
    CALL_BEGIN();
    return leave(create(generator, kind, false));
}

RANDOM_CALL(curandCreateGeneratorHost, Generator **generator, int kind)
{
    CALL_BEGIN();
    return leave(create(generator, kind, true));
}

RANDOM_CALL(curandDestroyGenerator, Generator *generator)
{
    CALL_BEGIN();
    const int status =
        generator ? REAL(curandDestroyGenerator, void *)(generator->real) : RANDOM_NOT_INITIALIZED;
    g_free(generator);
    return leave(status);
}

RANDOM_CALL(curandSetStream, Generator *generator, void *stream)
{
    if (generator)
        generator->stream = stream;
    return generator ? RANDOM_SUCCESS : RANDOM_NOT_INITIALIZED;
}

#define SETTING(name, Type)                                                       \
    RANDOM_CALL(name, const Generator *generator, Type value)                     \
    {                                                                             \
        CALL_BEGIN();                                                             \
        return leave(generator ? REAL(name, void *, Type)(generator->real, value) \
                               : RANDOM_NOT_INITIALIZED);                         \
    }
SETTING(curandSetPseudoRandomGeneratorSeed, uint64_t)
SETTING(curandSetGeneratorOffset, uint64_t)
SETTING(curandSetGeneratorOrdering, int)
SETTING(curandSetQuasiRandomGeneratorDimensions, unsigned)

typedef struct {
    const void *numbers;
    size_t size;
} Drawn;

static void store(uint8_t *const *bytes, const void *settings)
{
    const Drawn *drawn = settings;
    if (bytes[0])
        memcpy(bytes[0], drawn->numbers, drawn->size);
}

static int deliver(Runtime *runtime, const Generator *generator, const char *name, void *to,
                   Drawn drawn)
{
    if (generator->is_on_host) {
        memcpy(to, drawn.numbers, drawn.size);
        return RANDOM_SUCCESS;
    }
    if (capture_of_stream(address_of(generator->stream)))
        call_refuse("cuRAND in a graph");
    const LibraryWork work = { .name = name,
                               .stream = address_of(generator->stream),
                               .operands = { { "output", address_of(to), drawn.size, 1, drawn.size,
                                               false, true } },
                               .flops_a_second = 1,
                               .pipe = TIMING_INTEGER,
                               .compute = store,
                               .settings = &drawn };
    return runtime_library_call(runtime, &work) ? RANDOM_LAUNCH_FAILURE : RANDOM_SUCCESS;
}

/* `types` and `values` are those of the parameters after the count, each with a comma before it. */
#define UNPACK(...) __VA_ARGS__
#define DRAW(name, Type, parameters, types, values)                                         \
    RANDOM_CALL(name, const Generator *generator, void *to, size_t count UNPACK parameters) \
    {                                                                                       \
        Runtime *runtime = CALL_BEGIN();                                                    \
        g_autofree Type *numbers = g_try_new(Type, MAX(count, 1));                          \
        if (!generator || !numbers)                                                         \
            return leave(generator ? RANDOM_LAUNCH_FAILURE : RANDOM_NOT_INITIALIZED);       \
        const int status = REAL(name, void *, Type *, size_t UNPACK types)(                 \
            generator->real, numbers, count UNPACK values);                                 \
        return leave(status ? status                                                        \
                            : deliver(runtime, generator, #name, to,                        \
                                      (Drawn){ numbers, count * sizeof(Type) }));           \
    }
#define DRAW_PLAIN(name, Type) DRAW(name, Type, (), (), ())
#define DRAW_NORMAL(name, Type) \
    DRAW(name, Type, (, Type mean, Type deviation), (, Type, Type), (, mean, deviation))

DRAW_PLAIN(curandGenerate, uint32_t)
DRAW_PLAIN(curandGenerateLongLong, uint64_t)
DRAW_PLAIN(curandGenerateUniform, float)
DRAW_PLAIN(curandGenerateUniformDouble, double)
DRAW_NORMAL(curandGenerateNormal, float)
DRAW_NORMAL(curandGenerateNormalDouble, double)
DRAW_NORMAL(curandGenerateLogNormal, float)
DRAW_NORMAL(curandGenerateLogNormalDouble, double)
DRAW(curandGeneratePoisson, uint32_t, (, double rate), (, double), (, rate))
