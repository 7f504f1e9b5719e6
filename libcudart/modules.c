#include "libcudart/modules.h"

#include "grader/program/outcome.h"
#include "libcudart/places.h"
#include "libcudart/process.h"
#include "runtime/snapshot.h"
#include "toolchain/log.h"
#include "toolchain/programs/recipe.h"
#include "toolchain/programs/stand_in.h"

#include <glib/gstdio.h>
#include <string.h>

/* What nvcc registers. A fat binary is a header and then entries, each a header and its code. */
typedef struct {
    int32_t magic, version; /* 2 if `parts` lists the files that were linked */
    const uint8_t *binary;
    const uint8_t *const *parts;
} FatWrapper;

typedef struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t bytes;
} FatHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t bytes;
} FatEntry;

enum { FAT_LINKED = 2, FAT_PTX = 1, OLDEST_ARCH = 80, NEWEST_ARCH = 90 };

typedef struct {
    const FatWrapper *wrapper;
    GPtrArray *registered; /* of Registered */
    GPtrArray *texts;      /* the PTX of each file that we compiled, NULL-terminated */
    GPtrArray *recipes;    /* and its BuildRecipe */
    SimtProgram *program, *twin;
    bool has_tried_twin;
    GPtrArray *resources; /* KernelResources; NULL until they are needed */
} Module;

/* A kernel or a variable. */
typedef struct {
    Module *module;
    const char *name; /* in the PTX */
    const void *host; /* the address that host code knows it by */
    enum { REGISTERED_KERNEL, REGISTERED_VARIABLE, REGISTERED_MANAGED } kind;
    const SimtFunction *kernel; /* once the module is loaded */
} Registered;

static struct {
    GMutex lock; /* registering makes no call, so that a program with no CUDA call has no report */
    GPtrArray *all;
    GHashTable *by_host;   /* of Registered */
    GHashTable *by_kernel; /* a SimtFunction, to its Module */
    Runtime *runtime;
    const char *toolkit;
    guint version;
} modules;

/* ---- Registering ---- */

static void make_tables(void)
{
    if (modules.all)
        return;
    modules.all = g_ptr_array_new();
    modules.by_host = g_hash_table_new(NULL, NULL);
    modules.by_kernel = g_hash_table_new(NULL, NULL);
}

EXPORT(void *, __cudaRegisterFatBinary, const FatWrapper *wrapper)
{
    Module *module = g_new(Module, 1);
    *module = (Module){ wrapper, .registered = g_ptr_array_new() };
    g_mutex_lock(&modules.lock);
    make_tables();
    g_ptr_array_add(modules.all, module);
    g_mutex_unlock(&modules.lock);
    return module;
}

EXPORT(void, __cudaRegisterFatBinaryEnd, G_GNUC_UNUSED Module *module)
{
}

/* The report still needs the module's names, and the process is about to end. */
EXPORT(void, __cudaUnregisterFatBinary, G_GNUC_UNUSED Module *module)
{
}

static void add_registered(Registered registered)
{
    Registered *kept = g_memdup2(&registered, sizeof registered);
    g_mutex_lock(&modules.lock);
    g_ptr_array_add(kept->module->registered, kept);
    g_hash_table_insert(modules.by_host, (gpointer)kept->host, kept);
    g_mutex_unlock(&modules.lock);
}

/* These three have further arguments, which the PTX says too. */

EXPORT(void, __cudaRegisterFunction, Module *module, const void *host, G_GNUC_UNUSED void *device,
       const char *name)
{
    add_registered((Registered){ module, name, host, REGISTERED_KERNEL, NULL });
}

EXPORT(void, __cudaRegisterVar, Module *module, const void *host, G_GNUC_UNUSED void *device,
       const char *name)
{
    add_registered((Registered){ module, name, host, REGISTERED_VARIABLE, NULL });
}

/* Host code reaches a managed variable through a pointer, which is set when the module loads. */
EXPORT(void, __cudaRegisterManagedVar, Module *module, void **pointer, G_GNUC_UNUSED void *device,
       const char *name)
{
    add_registered((Registered){ module, name, pointer, REGISTERED_MANAGED, NULL });
}

/* ---- Loading ---- */

/* Code that we did not compile, such as that of NVIDIA's device runtime, has no recipe. */
static void add_ptx(Module *module, const uint8_t *binary)
{
    FatHeader header;
    memcpy(&header, binary, sizeof header);
    FatEntry entry;
    for (uint64_t at = 0; at < header.bytes; at += entry.header_bytes + entry.bytes) {
        const uint8_t *start = binary + header.header_bytes + at;
        memcpy(&entry, start, sizeof entry);
        g_autofree char *text =
            entry.kind == FAT_PTX ? g_strndup((const char *)start + entry.header_bytes, entry.bytes)
                                  : NULL;
        BuildRecipe *recipe = text ? build_recipe_read(text) : NULL;
        if (recipe) {
            g_ptr_array_add(module->recipes, recipe);
            g_ptr_array_add(module->texts, g_steal_pointer(&text));
            return;
        }
    }
}

static void unpack(Module *module)
{
    if (module->texts)
        return;
    module->texts = g_ptr_array_new();
    module->recipes = g_ptr_array_new();
    if (module->wrapper->version != FAT_LINKED)
        add_ptx(module, module->wrapper->binary);
    else
        for (const uint8_t *const *part = module->wrapper->parts; *part; part++)
            add_ptx(module, *part);
    g_ptr_array_add(module->texts, NULL);
}

static const PtxVariable *find_variable(const PtxModule *ptx, const char *name)
{
    for (uint32_t i = 0; i < ptx->n_variables; i++)
        if (ptx->variables[i]->address && g_str_equal(ptx->variables[i]->name, name))
            return ptx->variables[i];
    return NULL;
}

static void connect_to_host(Registered *registered)
{
    const Module *module = registered->module;
    if (registered->kind == REGISTERED_KERNEL) {
        registered->kernel = simt_program_find(module->program, registered->name);
        return;
    }
    SimtRun *run = runtime_device(modules.runtime);
    const PtxVariable *variable = find_variable(module->program->module, registered->name);
    if (variable && registered->kind == REGISTERED_MANAGED) {
        *(void **)registered->host = pointer_to(variable->address);
    } else if (variable) {
        Array *on_device = run_array_at(run, variable->address);
        Array *on_host = simt_native_adopt(run, SPACE_HOST, address_of(registered->host),
                                           variable->size, on_device->source.name);
        if (on_host)
            on_host->device_copy = on_device;
    }
}

static void load(Module *module)
{
    if (module->program)
        return;
    unpack(module);
    g_autoptr(GError) error = NULL;
    module->program = simt_program_new(ptx_module_link((const char *const *)module->texts->pdata,
                                                       places_first_line, NULL, &error));
    if (!module->program)
        call_refuse(g_strdup_printf("some of this program's PTX (%s)", error->message));
    simt_native_add_program(runtime_device(modules.runtime), module->program, NULL);
    uint32_t count = 0;
    const SimtFunction *functions = simt_program_functions(module->program, &count);
    for (uint32_t i = 0; i < count; i++)
        g_hash_table_insert(modules.by_kernel, (gpointer)&functions[i], module);
    for (guint i = 0; i < module->registered->len; i++)
        connect_to_host(module->registered->pdata[i]);
}

EXPORT(char, __cudaInitModule, Module *module)
{
    CALL_BEGIN();
    load(module);
    call_leave();
    return 1;
}

void modules_start(Runtime *runtime)
{
    modules.runtime = runtime;
    make_tables();
    for (guint i = 0; i < modules.all->len && !modules.toolkit; i++) {
        Module *module = modules.all->pdata[i];
        unpack(module);
        if (module->recipes->len > 0) {
            const BuildRecipe *recipe = module->recipes->pdata[0];
            modules.toolkit = recipe->toolkit;
            places_start(recipe->file, recipe->toolkit);
        }
    }
    /* A program with no .cu file has no recipe to say where its toolkit is. */
    if (!modules.toolkit) {
        const char *real = stand_in_find_real();
        modules.toolkit = real ? real : "";
        places_start("(the program)", modules.toolkit);
    }
}

const char *modules_toolkit(void)
{
    return modules.toolkit;
}

guint modules_cuda_version(void)
{
    if (!modules.version)
        modules.version = stand_in_version(modules.toolkit);
    return modules.version;
}

static Registered *load_registered(const void *host)
{
    g_mutex_lock(&modules.lock);
    Registered *registered = g_hash_table_lookup(modules.by_host, host);
    g_mutex_unlock(&modules.lock);
    if (registered)
        load(registered->module);
    return registered;
}

void modules_need_variable(const void *host_variable)
{
    load_registered(host_variable);
}

const SimtFunction *modules_kernel(const void *host_function)
{
    const Registered *registered = load_registered(host_function);
    if (registered && registered->module->recipes->len == 0)
        call_refuse("a way to run code that was compiled without `warptutor nvcc`");
    if (registered && registered->kernel) {
        runtime_use_program(modules.runtime, registered->module->program);
        return registered->kernel;
    }
    runtime_misuse(modules.runtime, CUDA_INVALID_FUNCTION, VERDICT_BAD_LAUNCH,
                   "Pass a __global__ function.", "What this call is given is not a kernel.");
    return NULL;
}

/* ---- Compiling again ---- */

static guint arch_of(const char *ptx)
{
    return strstr(ptx, ".target sm_90") ? NEWEST_ARCH : OLDEST_ARCH;
}

guint modules_arch(const SimtFunction *kernel)
{
    const Module *module = g_hash_table_lookup(modules.by_kernel, kernel);
    return arch_of(module->texts->pdata[0]);
}

static void assemble(Module *module)
{
    SimtRun *run = runtime_device(modules.runtime);
    module->resources = g_ptr_array_new();
    for (guint i = 0; i < module->recipes->len; i++) {
        const char *ptx = module->texts->pdata[i];
        const guint arch = CLAMP(process_device()->arch, arch_of(ptx), NEWEST_ARCH);
        g_autoptr(GError) error = NULL;
        g_autofree char *log = build_recipe_assemble(module->recipes->pdata[i], ptx, arch, &error);
        if (log)
            g_ptr_array_extend_and_steal(module->resources, log_kernels(log));
        else
            run_stop(run, VERDICT_COMPILE_ERROR, 0, NULL, "nvcc would not build this program: %s",
                     error->message);
    }
}

TimingResources modules_resources(const SimtFunction *kernel)
{
    Module *module = g_hash_table_lookup(modules.by_kernel, kernel);
    if (module && !module->resources)
        assemble(module);
    for (guint i = 0; module && i < module->resources->len; i++) {
        const KernelResources *used = module->resources->pdata[i];
        if (g_str_equal(used->name, kernel->name))
            return (TimingResources){ used->registers, used->stack_bytes, used->spill_store_bytes,
                                      used->spill_load_bytes };
    }
    return (TimingResources){ 0 };
}

uint32_t modules_registers(const SimtFunction *kernel, G_GNUC_UNUSED void *data)
{
    return modules_resources(kernel).registers;
}

static TimingResources resources_of(NativeKernel kernel, G_GNUC_UNUSED void *data)
{
    return modules_resources(kernel.function);
}

static SimtProgram *build_twin(const Module *module)
{
    GStatBuf program = { 0 };
    g_stat("/proc/self/exe", &program);
    g_auto(GStrv) texts =
        build_recipe_debug_texts((const char *const *)module->texts->pdata, program.st_mtime);
    if (!texts)
        return NULL;
    SimtProgram *twin = simt_program_new(
        ptx_module_link((const char *const *)texts, places_first_line, NULL, NULL));
    if (twin)
        simt_native_add_program(runtime_device(modules.runtime), twin, module->program);
    return twin;
}

static NativeKernel debug_twin(NativeKernel kernel, G_GNUC_UNUSED void *data)
{
    Module *module = g_hash_table_lookup(modules.by_kernel, kernel.function);
    if (!module->has_tried_twin)
        module->twin = build_twin(module);
    module->has_tried_twin = true;
    const SimtFunction *function =
        module->twin ? simt_program_find(module->twin, kernel.function->name) : NULL;
    if (!function || function->parameter_bytes != kernel.function->parameter_bytes)
        return (NativeKernel){ 0 };
    return (NativeKernel){ module->twin, function };
}

static void save_snapshot(guint entry, NativeKernel kernel, const SimtLaunch *launch, void *folder)
{
    const Module *module = g_hash_table_lookup(modules.by_kernel, kernel.function);
    g_autofree char *path = g_strdup_printf("%s/%u", (const char *)folder, entry);
    if (module && entry < OUTCOME_MAX_SNAPSHOTS)
        snapshot_save(path, runtime_device(modules.runtime), launch,
                      (const char *const *)module->texts->pdata,
                      modules_resources(kernel.function));
}

NativeHooks modules_hooks(void)
{
    char *folder = g_strdup(g_getenv(OUTCOME_SNAPSHOTS_VARIABLE));
    return (NativeHooks){ debug_twin, resources_of, folder ? save_snapshot : NULL, folder };
}
