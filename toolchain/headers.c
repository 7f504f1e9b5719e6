#include "toolchain/headers.h"

#include "base/files.h"

#include <fnmatch.h>
#include <string.h>

#define OWN "toolchain/include/"
#define OWN_HEADERS(X)                      \
    X(prelude, OWN, HEADERS_PRELUDE)        \
    X(host_calls, OWN, "wt_host_calls.cuh") \
    X(libc, OWN, "wt_libc.cuh")             \
    X(runtime, OWN, "wt_runtime.cuh")       \
    X(math, OWN, "wt_math.cuh")             \
    X(device, OWN, "wt_device.cuh")         \
    X(std, OWN, "wt_std.cuh")               \
    X(iostream, OWN, "wt_iostream.cuh")     \
    X(vector, OWN, "wt_vector.cuh")         \
    X(time, OWN, "wt_time.cuh")             \
    X(nvtx, OWN, "wt_nvtx.cuh")             \
    X(properties, "", "toolchain/host_calls.h")

#define AS_TEXT(id, folder, name) FILE_EMBED(own_header_##id, folder name)
OWN_HEADERS(AS_TEXT)

#define AS_ROW(id, folder, name) { name, own_header_##id },
static const struct {
    const char *name, *text;
} own_headers[] = { OWN_HEADERS(AS_ROW) };

/* The names of headers, as patterns for fnmatch with FNM_EXTMATCH. */
#define C_NAMES                                                                               \
    "assert|complex|ctype|errno|fenv|float|inttypes|iso646|limits|locale|math|setjmp|signal|" \
    "stdalign|stdarg|stdbool|stddef|stdint|stdio|stdlib|string|tgmath|time|uchar|wchar|wctype"
#define HOST_HEADERS                                                                               \
    "@(c@(" C_NAMES ")|@(" C_NAMES "|alloca|dirent|fcntl|getopt|immintrin|malloc|memory|omp|"      \
    "pthread|strings|unistd|windows|x86intrin).h|sys/*.h|bits/stdc++.h|algorithm|any|array|"       \
    "atomic|barrier|bit|bitset|charconv|chrono|compare|complex|concepts|condition_variable|deque|" \
    "exception|execution|filesystem|format|forward_list|fstream|functional|future|"                \
    "initializer_list|iomanip|ios|iosfwd|iostream|istream|iterator|limits|list|locale|map|memory|" \
    "mutex|new|numbers|numeric|optional|ostream|queue|random|ranges|ratio|regex|set|"              \
    "source_location|span|sstream|stack|stdexcept|streambuf|string|string_view|system_error|"      \
    "thread|tuple|type_traits|typeinfo|unordered_map|unordered_set|utility|valarray|variant|"      \
    "vector|version|codecvt|coroutine|cxxabi.h|expected|latch|mdspan|memory_resource|print|"       \
    "scoped_allocator|semaphore|shared_mutex|stop_token|strstream|syncstream|typeindex)"
#define RUNTIME_HEADERS                                                                       \
    "@(cuda|cuda_runtime|cuda_runtime_api|cuda_device_runtime_api|cuda_profiler_api|"         \
    "builtin_types|common_functions|device_*|driver_*|host_defines|math_functions|sm_[0-9]*|" \
    "vector_types|vector_functions|?(nvtx3/)nvToolsExt*|nvtx3/nvtx3).h?(pp)"
#define LIBCUDACXX_HEADERS                                                 \
    "@(cuda/*|cub/@(cub.cuh|util_@(ptx|type).cuh|@(block|warp|thread)/*)|" \
    "cooperative_groups/@(memcpy_async|reduce|scan).h)"
#define TOOLKIT_HEADERS                                                               \
    "@(" LIBCUDACXX_HEADERS "|nv/target|@(cuda_fp*|cuda_bf16|mma|cooperative_groups|" \
    "cuda_pipeline*|cuda_awbarrier*|math_constants|cuComplex).h?(pp))"
#define SOURCE_FILES "*.@(h|hh|hpp|hxx|cuh|cu|c|cc|cpp|inc|inl|tpp|def)"
#define FOREIGN_HEADERS "@(" SOURCE_FILES "|*/*)"

static gboolean matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

HeaderKind header_kind(const char *name)
{
    if (name[0] == '/')
        return HEADER_REFUSED;
    if (matches(RUNTIME_HEADERS, name) || matches(HOST_HEADERS, name))
        return HEADER_STANDARD;
    if (strstr(name, ".."))
        return matches(SOURCE_FILES, name) ? HEADER_FOREIGN : HEADER_REFUSED;
    if (matches(TOOLKIT_HEADERS, name))
        return HEADER_TOOLKIT;
    return matches(FOREIGN_HEADERS, name) ? HEADER_FOREIGN : HEADER_REFUSED;
}

char *header_name(const char *text)
{
    const gsize length = *text ? strcspn(text + 1, *text == '<' ? ">\n" : "\"\n") : 0;
    const gboolean is_closed = length && text[length + 1] == (*text == '<' ? '>' : '"');
    return is_closed && (*text == '<' || *text == '"') ? g_strndup(text + 1, length) : NULL;
}

gboolean header_may_be_own(const char *name, gboolean is_quoted)
{
    const HeaderKind kind = header_kind(name);
    return is_quoted || (kind != HEADER_STANDARD && kind != HEADER_TOOLKIT);
}

static gboolean any_matches(const char *pattern, const char *const *includes)
{
    for (; *includes; includes++)
        if (header_kind(*includes) == HEADER_TOOLKIT && matches(pattern, *includes))
            return TRUE;
    return FALSE;
}

gboolean headers_use_libcudacxx(const char *const *includes)
{
    return any_matches(LIBCUDACXX_HEADERS, includes);
}

gboolean headers_declare_int64(const char *const *includes)
{
    return any_matches("@(" LIBCUDACXX_HEADERS "|cuda_pipeline*|cuda_awbarrier*)", includes);
}

const char *headers_c_library(void)
{
    return own_header_libc;
}

const char *headers_cub_part(const SourceToken *name)
{
    static const struct {
        const char *header, *names;
    } parts[] = {
        { "cub/util_ptx.cuh", "cub" },
        { "cub/block/block_adjacent_difference.cuh", "BlockAdjacentDifference" },
        { "cub/block/block_discontinuity.cuh", "BlockDiscontinuity" },
        { "cub/block/block_exchange.cuh", "BlockExchange" },
        { "cub/block/block_histogram.cuh", "BlockHistogram" },
        { "cub/block/block_load.cuh", "BlockLoad LoadDirectBlocked LoadDirectStriped "
                                      "LoadDirectWarpStriped LoadDirectBlockedVectorized" },
        { "cub/block/block_merge_sort.cuh", "BlockMergeSort" },
        { "cub/block/block_radix_rank.cuh", "BlockRadixRank" },
        { "cub/block/block_radix_sort.cuh", "BlockRadixSort" },
        { "cub/block/block_reduce.cuh", "BlockReduce" },
        { "cub/block/block_run_length_decode.cuh", "BlockRunLengthDecode" },
        { "cub/block/block_scan.cuh", "BlockScan" },
        { "cub/block/block_shuffle.cuh", "BlockShuffle" },
        { "cub/block/block_store.cuh", "BlockStore StoreDirectBlocked StoreDirectStriped "
                                       "StoreDirectWarpStriped StoreDirectBlockedVectorized" },
        { "cub/thread/thread_load.cuh", "ThreadLoad" },
        { "cub/thread/thread_operators.cuh", "Sum Max Min ArgMax ArgMin Equality Inequality" },
        { "cub/thread/thread_reduce.cuh", "ThreadReduce" },
        { "cub/thread/thread_store.cuh", "ThreadStore" },
        { "cub/warp/warp_exchange.cuh", "WarpExchange" },
        { "cub/warp/warp_load.cuh", "WarpLoad" },
        { "cub/warp/warp_merge_sort.cuh", "WarpMergeSort" },
        { "cub/warp/warp_reduce.cuh", "WarpReduce" },
        { "cub/warp/warp_scan.cuh", "WarpScan" },
        { "cub/warp/warp_store.cuh", "WarpStore" },
    };
    for (gsize i = 0; name->kind == SOURCE_NAME && i < G_N_ELEMENTS(parts); i++)
        if (source_token_among(name, parts[i].names))
            return parts[i].header;
    return NULL;
}

typedef struct {
    const Toolkit *toolkit;
    GHashTable *texts;
    GHashTable *missing;
    GQueue unscanned; /* names in `texts` */
} Loader;

/* Whether the toolkit has this header, which is then among the texts. */
static gboolean load(Loader *loader, const char *name)
{
    if (g_hash_table_contains(loader->texts, name))
        return TRUE;
    if (g_hash_table_contains(loader->missing, name))
        return FALSE;
    const gboolean is_flat = !strchr(name, '/');
    char *text = NULL;
    if (is_flat && matches(RUNTIME_HEADERS, name))
        text = g_strdup("");
    else if (!is_flat || !matches(HOST_HEADERS, name))
        text = toolkit_read_header(loader->toolkit, name);
    char *key = g_strdup(name);
    if (!text)
        return !g_hash_table_add(loader->missing, key);
    g_hash_table_insert(loader->texts, key, text);
    g_queue_push_tail(&loader->unscanned, key);
    return TRUE;
}

/* The quote or < that opens the name, if the word at `include` is a directive's. */
static const char *include_opening(const char *text, const char *include)
{
    const char *before = include;
    while (before > text && (before[-1] == ' ' || before[-1] == '\t'))
        before--;
    const char *opening = include + strlen("include");
    opening += strspn(opening, " \t");
    return before > text && before[-1] == '#' && (*opening == '"' || *opening == '<') ? opening
                                                                                      : NULL;
}

/* Loads all that a header might include, whatever its #ifs. NVRTC matches in-memory headers by
 * spelling, so a name relative to the header's own folder is rewritten in full. */
static void scan(Loader *loader, const char *name)
{
    const char *text = g_hash_table_lookup(loader->texts, name), *copied = text;
    g_autofree char *folder = g_strconcat("/", name, "/..", NULL);
    g_autoptr(GString) rewritten = g_string_new(NULL);
    for (const char *p = text; (p = strstr(p, "include")); p++) {
        const char *opening = include_opening(text, p);
        if (!opening || opening < copied)
            continue;
        const gsize length = strcspn(opening + 1, "\">\n");
        g_autofree char *spelt = g_strndup(opening + 1, length);
        g_autofree char *beside = *opening == '"' ? g_canonicalize_filename(spelt, folder) : NULL;
        if (beside && !g_str_equal(beside + 1, spelt) && load(loader, beside + 1)) {
            g_string_append_len(rewritten, copied, opening + 1 - copied);
            g_string_append(rewritten, beside + 1);
            copied = opening + 1 + length;
        } else {
            load(loader, spelt);
        }
    }
    if (copied != text)
        g_hash_table_insert(loader->texts, g_strdup(name),
                            g_strconcat(rewritten->str, copied, NULL));
}

GHashTable *headers_load(const Toolkit *toolkit, const char *const *includes)
{
    GHashTable *texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) missing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Loader loader = { toolkit, texts, missing, G_QUEUE_INIT };
    for (const char *const *name = includes; *name; name++) {
        const HeaderKind kind = header_kind(*name);
        if (kind == HEADER_TOOLKIT)
            load(&loader, *name);
        else if (kind != HEADER_REFUSED)
            g_hash_table_insert(texts, g_strdup(*name), g_strdup(""));
    }
    while (!g_queue_is_empty(&loader.unscanned))
        scan(&loader, g_queue_pop_head(&loader.unscanned));
    for (gsize i = 0; i < G_N_ELEMENTS(own_headers); i++)
        g_hash_table_insert(texts, g_strdup(own_headers[i].name), g_strdup(own_headers[i].text));
    return texts;
}
