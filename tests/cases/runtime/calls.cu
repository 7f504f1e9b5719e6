// Uses and misuses of CUDA's runtime calls. h100.tsv holds what each case returned on an H100, and
// the suite `runtime` holds the interpreter to it. `make record-gpu` records it again.
//
// A case is given `d`, device memory with N zeros, and returns an error code, or STALE if it saw a
// value that was not ready. CASE names the verdict that it deserves. A line marked `!` must have a
// finding, and a case without such a line must have none.
#include <cassert>
#include <cstdio>
#include <cstdlib>

enum { N = 64, BYTES = N * sizeof(int), STALE = -1 };
#define TO_DEVICE cudaMemcpyHostToDevice
#define TO_HOST cudaMemcpyDeviceToHost
#define WITHIN_DEVICE cudaMemcpyDeviceToDevice

__device__ int on_device[N];
__device__ int starts_at_five = 5;
__constant__ int constants[N];
__constant__ int tile_width = 16;
__constant__ const int steps[] = { 3, 4 };
__managed__ int managed_variable[N];
int on_host[N];

// Keeps a stream busy, so that what does not wait for it gets ahead.
__global__ void linger()
{
#ifdef RECORDING
    for (const long long start = clock64(); clock64() - start < 200000000;) {
    }
#endif
}

__global__ void fill(int *to, int value) { to[threadIdx.x] = value; }
__global__ void copy(int *to, const int *from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void add_one(int *to) { atomicAdd(to + threadIdx.x, 1); }
__global__ void fill_every_other(char *to) { to[2 * threadIdx.x] = 7; }
__global__ void sum_variables(int *to) { *to = on_device[1] + constants[1] + starts_at_five; }
__global__ void read_wide(int *to) { *(int4 *)to = *(const int4 *)(to + 5); }
__global__ void allocate(int **to) { *to = (int *)malloc(BYTES); }
__global__ void release(int *memory) { free(memory); }
__global__ void raise_flag(int *data, volatile int *flag)
{
    *data = 7;
    __threadfence_system();
    *flag = 1;
}
__global__ void insist(const int *from) { assert(*from == 1); }
__global__ __launch_bounds__(32) void one_warp() {}
__global__ void with_tile(int *to)
{
    __shared__ int tile[4096];
    tile[threadIdx.x] = 1;
    __syncthreads();
    *to = tile[0];
}

int *device_memory()
{
    int *p;
    cudaMalloc(&p, BYTES);
    cudaMemset(p, 0, BYTES);
    cudaDeviceSynchronize();
    return p;
}

int *cleared(int *p)
{
    for (int i = 0; i < N; i++)
        p[i] = 0;
    return p;
}

int *pageable_memory() { return cleared((int *)malloc(BYTES)); }

int *pinned_memory()
{
    int *p;
    cudaMallocHost(&p, BYTES);
    return cleared(p);
}

int *managed_memory()
{
    int *p;
    cudaMallocManaged(&p, BYTES);
    return cleared(p);
}

int *kernel_heap_memory()
{
    int **p = (int **)managed_memory();
    allocate<<<1, 1>>>(p);
    cudaDeviceSynchronize();
    return *p;
}

cudaStream_t new_stream(unsigned flags = cudaStreamDefault)
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

cudaEvent_t new_event(unsigned flags = cudaEventDefault)
{
    cudaEvent_t event;
    cudaEventCreateWithFlags(&event, flags);
    return event;
}

// Writes 7s, late.
#define FILL_LATE(to, stream) (linger<<<1, 1, 0, stream>>>(), fill<<<1, N, 0, stream>>>(to, 7))

int is_seven(int value) { return value == 7 ? 0 : STALE; }

int ends_as_seven(const int *p)
{
    int value = 0;
    cudaDeviceSynchronize();
    const int error = cudaMemcpy(&value, p, sizeof value, cudaMemcpyDefault);
    return error ? error : is_seven(value);
}

const char *case_name;
#define CASE(name, verdict) if (which-- == 0 && (case_name = #name, d))

int run_case(int *d, int which)
{
    // Copies and sets
    CASE(copy_to_host, pass) { return cudaMemcpy(pageable_memory(), d, BYTES, TO_HOST); }
    CASE(copy_by_default_kind, pass) { return cudaMemcpy(pageable_memory(), d, BYTES, cudaMemcpyDefault); }
    CASE(copy_to_host_as_to_device, out_of_bounds) { return cudaMemcpy(pageable_memory(), d, BYTES, TO_DEVICE); } // !
    CASE(copy_to_host_as_within_device, out_of_bounds) { return cudaMemcpy(pageable_memory(), d, BYTES, WITHIN_DEVICE); } // !
    CASE(copy_to_host_as_within_host, pass) { return cudaMemcpy(pageable_memory(), d, BYTES, cudaMemcpyHostToHost); }
    CASE(copy_to_device_as_to_host, out_of_bounds) { return cudaMemcpy(d, pageable_memory(), BYTES, TO_HOST); } // !
    CASE(copy_to_device_as_within_device, out_of_bounds) { return cudaMemcpy(d, pageable_memory(), BYTES, WITHIN_DEVICE); } // !
    CASE(copy_to_device_as_within_host, pass) { return cudaMemcpy(d, pageable_memory(), BYTES, cudaMemcpyHostToHost); }
    CASE(copy_within_device_as_to_device, pass) { FILL_LATE(d, 0); int *e = device_memory(); return cudaMemcpy(e, d, BYTES, TO_DEVICE) || ends_as_seven(e); }
    CASE(copy_within_device_as_to_host, pass) { FILL_LATE(d, 0); int *e = device_memory(); return cudaMemcpy(e, d, BYTES, TO_HOST) || ends_as_seven(e); }
    CASE(copy_within_device_as_within_host, pass) { return cudaMemcpy(device_memory(), d, BYTES, cudaMemcpyHostToHost); }
    CASE(copy_within_host_as_to_device, out_of_bounds) { return cudaMemcpy(pageable_memory(), pageable_memory(), BYTES, TO_DEVICE); } // !
    CASE(copy_within_host_as_to_host, out_of_bounds) { return cudaMemcpy(pageable_memory(), pageable_memory(), BYTES, TO_HOST); } // !
    CASE(copy_to_pinned_as_to_device, pass) { return cudaMemcpy(pinned_memory(), d, BYTES, TO_DEVICE); }
    CASE(copy_to_pinned_as_within_device, pass) { return cudaMemcpy(pinned_memory(), d, BYTES, WITHIN_DEVICE); }
    CASE(copy_from_pinned_as_to_host, pass) { return cudaMemcpy(d, pinned_memory(), BYTES, TO_HOST); }
    CASE(copy_to_managed_as_to_device, pass) { return cudaMemcpy(managed_memory(), d, BYTES, TO_DEVICE); }
    CASE(copy_from_managed_as_to_host, pass) { return cudaMemcpy(d, managed_memory(), BYTES, TO_HOST); }
    CASE(async_copy_to_host_as_to_device, out_of_bounds) { return cudaMemcpyAsync(pageable_memory(), d, BYTES, TO_DEVICE); } // !
    CASE(async_copy_within_device_as_to_device, pass) { return cudaMemcpyAsync(device_memory(), d, BYTES, TO_DEVICE); }
    CASE(copy_of_no_kind, out_of_bounds) { return cudaMemcpy(d, on_host, BYTES, (cudaMemcpyKind)9); } // !
    CASE(copy_of_nothing, pass) { return cudaMemcpy(nullptr, nullptr, 0, TO_DEVICE); }
    CASE(copy_to_null, out_of_bounds) { return cudaMemcpy(nullptr, on_host, BYTES, TO_DEVICE); } // !
    CASE(copy_from_null, out_of_bounds) { return cudaMemcpy(d, nullptr, BYTES, TO_DEVICE); } // !
    CASE(copy_past_the_end, out_of_bounds) { return cudaMemcpy(d + 1, on_host, BYTES, TO_DEVICE); } // !
    CASE(copy_to_the_pointer_itself, out_of_bounds) { int *e = device_memory(); return cudaMemcpy(&e, on_host, 8, TO_DEVICE); } // !
    CASE(copy_after_free, out_of_bounds) { int *e = device_memory(); cudaFree(e); return cudaMemcpy(d, e, BYTES, WITHIN_DEVICE); } // !
    CASE(copy_onto_itself, pass) { return cudaMemcpy(d, d, BYTES, WITHIN_DEVICE); }
    CASE(copy_that_overlaps, race) { return cudaMemcpy(d + 1, d, BYTES / 2, WITHIN_DEVICE); } // !
    CASE(copy_from_the_kernel_heap, out_of_bounds) { return cudaMemcpy(d, kernel_heap_memory(), 4, WITHIN_DEVICE); } // !
    CASE(copy_one_row_wider_than_the_pitch, out_of_bounds) { return cudaMemcpy2D(d, 4, on_host, 4, 16, 1, TO_DEVICE); } // !
    CASE(copy_rows, pass) { FILL_LATE(d, 0); return cudaMemcpy2D(on_host, 8, d, 16, 8, 4, TO_HOST) || is_seven(on_host[7]); }
    CASE(copy_rows_wider_than_the_pitch, out_of_bounds) { return cudaMemcpy2D(d, 4, on_host, 16, 16, 2, TO_DEVICE); } // !
    CASE(copy_rows_of_the_wrong_kind, out_of_bounds) { return cudaMemcpy2D(on_host, 16, d, 16, 16, 2, TO_DEVICE); } // !
    CASE(set_rows_wider_than_the_pitch, out_of_bounds) { return cudaMemset2D(d, 4, 0, 16, 2); } // !
    CASE(set_one_row_wider_than_the_pitch, pass) { return cudaMemset2D(d, 4, 0, 16, 1); }
    CASE(set_pageable, out_of_bounds) { return cudaMemset(pageable_memory(), 0, BYTES); } // !
    CASE(set_pinned, pass) { return cudaMemset(pinned_memory(), 0, BYTES); }
    CASE(set_past_the_end, out_of_bounds) { return cudaMemset(d, 0, BYTES + 1); } // !

    // Allocating and freeing
    CASE(allocate_nothing, pass) { int *p = d; return cudaMalloc(&p, 0) || (p != nullptr); }
    CASE(allocate_nothing_managed, pass) { int *p = d; return cudaMallocManaged(&p, 0) || (p != nullptr); }
    CASE(allocate_into_null, out_of_bounds) { return cudaMalloc((void **)nullptr, BYTES); } // !
    CASE(allocate_into_device_memory, out_of_bounds) { return cudaMalloc((void **)d, BYTES); } // !
    CASE(free_null, pass) { return cudaFree(nullptr) || cudaFreeHost(nullptr); }
    CASE(free_twice, out_of_bounds) { int *p = device_memory(); cudaFree(p); return cudaFree(p); } // !
    CASE(free_the_middle, out_of_bounds) { return cudaFree(device_memory() + 1); } // !
    CASE(free_pageable, out_of_bounds) { return cudaFree(pageable_memory()); } // !
    CASE(free_pinned, out_of_bounds) { return cudaFree(pinned_memory()); } // !
    CASE(free_managed, pass) { return cudaFree(managed_memory()); }
    CASE(free_a_variable, out_of_bounds) { void *p; cudaGetSymbolAddress(&p, on_device); return cudaFree(p); } // !
    CASE(free_the_kernel_heap, out_of_bounds) { return cudaFree(kernel_heap_memory()); } // !
    CASE(kernel_frees_its_heap, pass) { release<<<1, 1>>>(kernel_heap_memory()); return cudaDeviceSynchronize(); }
    CASE(kernel_frees_device_memory, pass) { release<<<1, 1>>>(device_memory()); return cudaDeviceSynchronize(); }
    CASE(free_host_of_device, out_of_bounds) { return cudaFreeHost(device_memory()); } // !
    CASE(free_host_of_managed, out_of_bounds) { return cudaFreeHost(managed_memory()); } // !
    CASE(free_host_of_pageable, out_of_bounds) { return cudaFreeHost(pageable_memory()); } // !
    CASE(c_free_of_device, out_of_bounds) { free(device_memory()); return 0; } // !
    CASE(c_free_of_pinned, out_of_bounds) { free(pinned_memory()); return 0; } // !
    CASE(c_free_of_managed, out_of_bounds) { free(managed_memory()); return 0; } // !
    CASE(free_async_of_device, pass) { return cudaFreeAsync(device_memory(), 0); }
    CASE(free_async_of_managed, out_of_bounds) { return cudaFreeAsync(managed_memory(), 0); } // !
    CASE(free_async_of_pinned, out_of_bounds) { return cudaFreeAsync(pinned_memory(), 0); } // !
    CASE(free_of_async, pass) { int *p; cudaMallocAsync(&p, BYTES, 0); return cudaFree(p); }
    CASE(host_reads_device, out_of_bounds) { return *d; } // !
    CASE(device_pointer_of_pinned, pass) { int *p, *q = pinned_memory(); return cudaHostGetDevicePointer(&p, q, 0) || (p != q); }
    CASE(device_pointer_of_pageable, out_of_bounds) { int *p; return cudaHostGetDevicePointer(&p, pageable_memory(), 0); } // !

    // Variables
    CASE(copy_to_symbols, pass) { on_host[1] = 1; cudaMemcpyToSymbol(on_device, on_host, 8); cudaMemcpyToSymbol((const void *)constants, on_host + 1, 4, 4); sum_variables<<<1, 1>>>(d); return ends_as_seven(d); }
    CASE(copy_from_symbol, pass) { return cudaMemcpyFromSymbol(on_host, starts_at_five, 4) || is_seven(on_host[0] + 2); }
    CASE(copy_to_managed_symbol, pass) { on_host[0] = 7; return cudaMemcpyToSymbol(managed_variable, on_host, 4) || is_seven(managed_variable[0]); }
    CASE(copy_to_symbol_from_device, pass) { return cudaMemcpyToSymbol(constants, d, BYTES, 0, WITHIN_DEVICE); }
    CASE(copy_to_symbol_from_device_as_from_host, pass) { return cudaMemcpyToSymbol(constants, d, BYTES); }
    CASE(copy_from_symbol_to_device_as_to_host, pass) { return cudaMemcpyFromSymbol(d, on_device, BYTES); }
    CASE(copy_to_symbol_as_to_host, out_of_bounds) { return cudaMemcpyToSymbol(constants, on_host, BYTES, 0, TO_HOST); } // !
    CASE(copy_from_symbol_as_to_device, out_of_bounds) { return cudaMemcpyFromSymbol(on_host, constants, BYTES, 0, TO_DEVICE); } // !
    CASE(copy_to_symbol_with_the_kind_as_offset, out_of_bounds) { return cudaMemcpyToSymbol(constants, on_host, BYTES, TO_DEVICE); } // !
    CASE(copy_to_the_address_of_a_symbol, out_of_bounds) { return cudaMemcpyToSymbol(&starts_at_five, on_host, 4); } // !
    CASE(copy_to_the_name_of_a_symbol, out_of_bounds) { return cudaMemcpyToSymbol("constants", on_host, 4); } // !
    CASE(copy_to_an_element_of_a_symbol, out_of_bounds) { return cudaMemcpyToSymbol(constants[1], on_host, 4); } // !
    CASE(copy_to_a_pointer_as_symbol, out_of_bounds) { return cudaMemcpyToSymbol(d, on_host, 4); } // !
    CASE(copy_to_a_variable, out_of_bounds) { return cudaMemcpy(on_device, on_host, BYTES, TO_DEVICE); } // !
    CASE(copy_from_a_variable, out_of_bounds) { return cudaMemcpy(on_host, on_device, BYTES, TO_HOST); } // !
    CASE(set_a_variable, out_of_bounds) { return cudaMemset(on_device, 0, BYTES); } // !
    CASE(set_a_symbols_address, pass) { void *p; return cudaGetSymbolAddress(&p, constants) || cudaMemset(p, 0, BYTES); }
    CASE(size_of_a_symbol, pass) { size_t size; return cudaGetSymbolSize(&size, on_device) || (size != BYTES); }
    CASE(host_has_its_own_variable, pass) { starts_at_five = 1; cudaMemcpyFromSymbol(on_host, starts_at_five, 4); return is_seven(on_host[0] + 2); }
    CASE(host_reads_an_initial_value, pass) { return starts_at_five; }
    CASE(host_reads_a_constant, pass) { return tile_width; }
    CASE(host_reads_a_const_constant, pass) { return steps[on_host[0] + 1]; }

    // Launches
    CASE(launch_is_checked, pass) { fill<<<1, N>>>(d, 7); return cudaGetLastError(); }
    CASE(launch_no_blocks, bad_launch) { fill<<<0, N>>>(d, 7); return cudaGetLastError(); } // !
    CASE(launch_no_threads, bad_launch) { fill<<<1, 0>>>(d, 7); return cudaGetLastError(); } // !
    CASE(launch_too_many_threads, bad_launch) { fill<<<1, 1025>>>(d, 7); return cudaGetLastError(); } // !
    CASE(launch_too_deep_a_block, bad_launch) { fill<<<1, dim3(1, 1, 65)>>>(d, 7); return cudaGetLastError(); } // !
    CASE(launch_too_tall_a_grid, bad_launch) { fill<<<dim3(1, 65536), 1>>>(d, 7); return cudaGetLastError(); } // !
    CASE(launch_past_its_bounds, bad_launch) { one_warp<<<1, 64>>>(); return cudaGetLastError(); } // !
    CASE(launch_with_shared_not_asked_for, bad_launch) { fill<<<1, N, 50000>>>(d, 7); return cudaGetLastError(); } // !
    CASE(launch_with_shared_asked_for, pass) { cudaFuncSetAttribute(fill, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000); fill<<<1, N, 50000>>>(d, 7); return cudaGetLastError(); }
    CASE(ask_for_too_much_shared, bad_launch) { return cudaFuncSetAttribute(fill, cudaFuncAttributeMaxDynamicSharedMemorySize, 300000); } // !
    CASE(ask_for_too_much_beside_a_tile, bad_launch) { return cudaFuncSetAttribute(with_tile, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 << 10); } // !
    CASE(launch_by_address, pass) { int seven = 7; void *arguments[] = { &d, &seven }; return cudaLaunchKernel((const void *)fill, 1, N, arguments, 0, 0) || ends_as_seven(d); }
    CASE(launch_cooperatively, pass) { int seven = 7; void *arguments[] = { &d, &seven }; return cudaLaunchCooperativeKernel((void *)fill, 1, N, arguments) || ends_as_seven(d); }
    CASE(launch_too_many_blocks_cooperatively, bad_launch) { return cudaLaunchCooperativeKernel(linger, 132 * 2 + 1, 1024, nullptr); } // !
    CASE(blocks_by_threads, pass) { int blocks; cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, 96, 0); return blocks; }
    CASE(blocks_by_shared, pass) { int blocks; cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, with_tile, 32, 10000); return blocks; }
    CASE(blocks_with_shared_not_asked_for, pass) { int blocks; cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, 32, 60000); return blocks; }
    CASE(best_block, pass) { int grid, threads; cudaOccupancyMaxPotentialBlockSize(&grid, &threads, fill); return grid * 10000 + threads; }
    CASE(best_block_under_a_limit, pass) { int grid, threads; cudaOccupancyMaxPotentialBlockSize(&grid, &threads, fill, 0, 700); return grid * 10000 + threads; }
    CASE(best_block_within_bounds, pass) { int grid, threads; cudaOccupancyMaxPotentialBlockSize(&grid, &threads, one_warp); return grid * 10000 + threads; }

    // Errors
    CASE(an_error_is_fetched_once, bad_launch) { fill<<<0, N>>>(d, 7); cudaGetLastError(); return cudaGetLastError(); } // !
    CASE(a_peek_leaves_the_error, out_of_bounds) { cudaFree(on_host); cudaPeekAtLastError(); return cudaGetLastError(); } // !
    CASE(a_success_leaves_the_error, out_of_bounds) { cudaFree(on_host); cudaMemset(d, 0, BYTES); return cudaGetLastError(); } // !
    CASE(a_wait_does_not_show_a_refused_launch, bad_launch) { fill<<<0, N>>>(d, 7); return cudaDeviceSynchronize(); } // !
    CASE(kernel_is_given_pageable, out_of_bounds) { fill<<<1, N>>>(pageable_memory(), 7); return cudaDeviceSynchronize(); } // !
    CASE(kernel_is_given_the_stack, out_of_bounds) { int stack[N]; fill<<<1, N>>>(stack, 7); return cudaDeviceSynchronize(); } // !
    CASE(kernel_is_given_a_host_variable, out_of_bounds) { fill<<<1, N>>>(on_host, 7); return cudaDeviceSynchronize(); } // !
    CASE(kernel_is_given_a_device_variable, out_of_bounds) { fill<<<1, N>>>(on_device, 7); return cudaDeviceSynchronize(); } // !
    CASE(kernel_is_given_a_managed_variable, pass) { fill<<<1, N>>>(managed_variable, 7); return cudaDeviceSynchronize() || is_seven(managed_variable[1]); }
    CASE(kernel_is_given_pinned, pass) { int *h = pinned_memory(); fill<<<1, N>>>(h, 7); return cudaDeviceSynchronize() || is_seven(h[1]); }
    CASE(kernel_is_given_null, out_of_bounds) { fill<<<1, N>>>(nullptr, 7); return cudaMemcpy(on_host, d, BYTES, TO_HOST); }
    CASE(kernel_is_misaligned, misaligned) { read_wide<<<1, 1>>>(d); return cudaDeviceSynchronize(); }
    CASE(kernel_fails_an_assert, wrong_result) { insist<<<1, 1>>>(d); return cudaDeviceSynchronize(); }
    CASE(a_fault_is_not_seen_at_once, out_of_bounds) { FILL_LATE(nullptr, 0); return cudaGetLastError(); }
    CASE(a_fault_spoils_later_calls, out_of_bounds) { fill<<<1, N>>>(nullptr, 7); cudaDeviceSynchronize(); cudaGetLastError(); int *p; return cudaMalloc(&p, BYTES); }
    CASE(a_fault_is_fetched, out_of_bounds) { fill<<<1, N>>>(nullptr, 7); cudaDeviceSynchronize(); cudaGetLastError(); return cudaGetLastError(); }
    CASE(choose_a_second_device, pass) { return cudaSetDevice(1); } // !

    // Handles
    CASE(launch_on_a_destroyed_stream, bad_launch) { cudaStream_t s = new_stream(); cudaStreamDestroy(s); fill<<<1, N, 0, s>>>(d, 7); return cudaGetLastError(); } // !
    CASE(wait_for_a_destroyed_stream, bad_launch) { cudaStream_t s = new_stream(); cudaStreamDestroy(s); return cudaStreamSynchronize(s); } // !
    CASE(destroy_a_stream_twice, bad_launch) { cudaStream_t s = new_stream(); cudaStreamDestroy(s); return cudaStreamDestroy(s); } // !
    CASE(destroy_the_default_stream, pass) { return cudaStreamDestroy(0); } // !
    CASE(record_a_destroyed_event, bad_launch) { cudaEvent_t e = new_event(); cudaEventDestroy(e); return cudaEventRecord(e); } // !
    CASE(record_a_null_event, bad_launch) { return cudaEventRecord(nullptr); } // !
    CASE(wait_for_a_null_event, bad_launch) { return cudaStreamWaitEvent(0, nullptr); } // !
    CASE(destroy_a_null_event, pass) { return cudaEventDestroy(nullptr); } // !
    CASE(wait_for_an_unrecorded_event, pass) { cudaEvent_t e = new_event(); return cudaEventSynchronize(e) || cudaEventQuery(e) || cudaStreamWaitEvent(0, e); }
    CASE(time_unrecorded_events, pass) { float ms; return cudaEventElapsedTime(&ms, new_event(), new_event()); } // !
    CASE(time_events_without_timing, pass) { float ms; cudaEvent_t e = new_event(cudaEventDisableTiming); cudaEventRecord(e); cudaEventSynchronize(e); return cudaEventElapsedTime(&ms, e, e); } // !
    CASE(time_unfinished_events, pass) { float ms; cudaEvent_t e = new_event(); FILL_LATE(d, 0); cudaEventRecord(e); return cudaEventElapsedTime(&ms, e, e); } // !
    CASE(time_finished_events, pass) { float ms; cudaEvent_t e = new_event(); FILL_LATE(d, 0); cudaEventRecord(e); cudaMemcpy(on_host, d, 4, TO_HOST); return cudaEventElapsedTime(&ms, e, e); }
    CASE(query_a_busy_stream, pass) { FILL_LATE(d, 0); return cudaStreamQuery(0); }
    CASE(query_an_idle_stream, pass) { return cudaStreamQuery(new_stream()); }
    CASE(being_busy_is_no_error, pass) { FILL_LATE(d, 0); cudaStreamQuery(0); return cudaGetLastError(); }

    // What the host waits for
    CASE(host_reads_managed_at_once, race) { int *m = managed_memory(); FILL_LATE(m, 0); return is_seven(m[0]); } // !
    CASE(host_reads_another_part, pass) { int *m = managed_memory(); m[40] = 7; fill<<<1, 32>>>(m, 1); return is_seven(m[40]); }
    CASE(host_overwrites_what_a_kernel_reads, race) { int *m = pinned_memory(); m[0] = 7; linger<<<1, 1>>>(); copy<<<1, N>>>(d, m); m[0] = 0; return ends_as_seven(d); } // !
    CASE(host_waits_for_the_stream, pass) { int *h = pinned_memory(); cudaStream_t s = new_stream(); FILL_LATE(h, s); cudaStreamSynchronize(s); return is_seven(h[0]); }
    CASE(host_waits_for_another_stream, race) { int *h = pinned_memory(); cudaStream_t s = new_stream(), t = new_stream(); FILL_LATE(h, s); cudaStreamSynchronize(t); return is_seven(h[0]); } // !
    CASE(host_waits_for_the_default_stream, pass) { int *h = pinned_memory(); cudaStream_t s = new_stream(); FILL_LATE(h, s); cudaStreamSynchronize(0); return is_seven(h[0]); }
    CASE(host_waits_for_an_idle_stream_after_the_default, race) { int *h = pinned_memory(); cudaStream_t s = new_stream(); FILL_LATE(h, 0); cudaStreamSynchronize(s); return is_seven(h[0]); } // !
    CASE(host_waits_for_the_event, pass) { int *h = pinned_memory(); cudaEvent_t e = new_event(); FILL_LATE(h, 0); cudaEventRecord(e); cudaEventSynchronize(e); return is_seven(h[0]); }
    CASE(host_waits_for_an_event_on_the_default_stream, pass) { int *h = pinned_memory(); cudaEvent_t e = new_event(); cudaStream_t s = new_stream(); FILL_LATE(h, s); cudaEventRecord(e); cudaEventSynchronize(e); return is_seven(h[0]); }
    CASE(host_waits_for_an_earlier_event, race) { int *h = pinned_memory(); cudaEvent_t e = new_event(); cudaEventRecord(e); FILL_LATE(h, 0); cudaEventSynchronize(e); return is_seven(h[0]); } // !
    CASE(host_polls_the_stream, pass) { int *h = pinned_memory(); FILL_LATE(h, 0); while (cudaStreamQuery(0) == cudaErrorNotReady) {} return is_seven(h[0]); }
    CASE(host_asks_once, race) { int *h = pinned_memory(); FILL_LATE(h, 0); cudaStreamQuery(0); return is_seven(h[0]); } // !
    CASE(host_polls_a_flag, pass) { int *h = pinned_memory(); linger<<<1, 1>>>(); raise_flag<<<1, 1>>>(h, h + 1); while (!((volatile int *)h)[1]) {} return is_seven(h[0]); }
    CASE(host_reads_volatile_at_once, race) { int *h = pinned_memory(); FILL_LATE(h, 0); return is_seven(*(volatile int *)h); } // !
    CASE(host_queries_an_idle_default_stream, race) { int *h = pinned_memory(); cudaStream_t s = new_stream(cudaStreamNonBlocking); FILL_LATE(h, s); cudaStreamQuery(0); return is_seven(h[0]); } // !
    CASE(host_destroys_the_stream, race) { int *h = pinned_memory(); cudaStream_t s = new_stream(); FILL_LATE(h, s); cudaStreamDestroy(s); return is_seven(h[0]); } // !
    CASE(host_frees_device_memory, pass) { int *h = pinned_memory(), *e = device_memory(); cudaStream_t s = new_stream(cudaStreamNonBlocking); FILL_LATE(h, s); cudaFree(e); return is_seven(h[0]); }
    CASE(host_frees_pinned_memory, pass) { int *h = pinned_memory(), *e = pinned_memory(); FILL_LATE(h, 0); cudaFreeHost(e); return is_seven(h[0]); }
    CASE(host_frees_null, race) { int *h = pinned_memory(); FILL_LATE(h, 0); cudaFree(nullptr); return is_seven(h[0]); } // !
    CASE(host_frees_async_memory, race) { int *h = pinned_memory(), *e; cudaMallocAsync(&e, BYTES, 0); FILL_LATE(h, 0); cudaFree(e); return is_seven(h[0]); } // !
    CASE(host_allocates, race) { int *h = pinned_memory(), *e; FILL_LATE(h, 0); cudaMalloc(&e, BYTES); return is_seven(h[0]); } // !
    CASE(host_allocates_pinned, race) { int *h = pinned_memory(), *e; FILL_LATE(h, 0); cudaMallocHost(&e, BYTES); return is_seven(h[0]); } // !
    CASE(host_sets_device_memory, race) { int *h = pinned_memory(); FILL_LATE(h, 0); cudaMemset(d, 0, BYTES); return is_seven(h[0]); } // !
    CASE(host_sets_pinned_memory, pass) { int *h = pinned_memory(), *e = pinned_memory(); FILL_LATE(h, 0); cudaMemset(e, 0, BYTES); return is_seven(h[0]); }
    CASE(host_sets_managed_memory, pass) { int *h = pinned_memory(), *e = managed_memory(); FILL_LATE(h, 0); cudaMemset(e, 0, BYTES); return is_seven(h[0]); }
    CASE(host_copies_within_the_device, race) { int *h = pinned_memory(), *e = device_memory(); FILL_LATE(h, 0); cudaMemcpy(e, d, BYTES, WITHIN_DEVICE); return is_seven(h[0]); } // !
    CASE(host_copies_within_the_device_as_to_host, race) { int *h = pinned_memory(), *e = device_memory(); FILL_LATE(h, 0); cudaMemcpy(e, d, BYTES, TO_HOST); return is_seven(h[0]); } // !
    CASE(host_copies_pageable_to_the_device, pass) { int *h = pinned_memory(); FILL_LATE(h, 0); cudaMemcpy(d, on_host, BYTES, TO_DEVICE); return is_seven(h[0]); }
    CASE(host_copies_pinned_to_the_device, pass) { int *h = pinned_memory(), *e = pinned_memory(); FILL_LATE(h, 0); cudaMemcpy(d, e, BYTES, TO_DEVICE); return is_seven(h[0]); }
    CASE(host_copies_to_managed, pass) { int *m = managed_memory(); FILL_LATE(d, 0); cudaMemcpy(m, d, BYTES, cudaMemcpyDefault); return is_seven(m[0]); }
    CASE(host_copies_to_managed_as_within_the_device, pass) { int *m = managed_memory(); FILL_LATE(d, 0); cudaMemcpy(m, d, BYTES, WITHIN_DEVICE); return is_seven(m[0]); }
    CASE(host_copies_from_managed, pass) { int *h = pinned_memory(), *m = managed_memory(); FILL_LATE(h, 0); cudaMemcpy(d, m, BYTES, cudaMemcpyDefault); return is_seven(h[0]); }
    CASE(host_copies_from_pinned_to_pageable, pass) { int *h = pinned_memory(); FILL_LATE(h, 0); cudaMemcpy(on_host, h, BYTES, cudaMemcpyHostToHost); return is_seven(on_host[0]); }
    CASE(async_copy_to_pinned, race) { int *h = pinned_memory(); FILL_LATE(d, 0); cudaMemcpyAsync(h, d, BYTES, TO_HOST); return is_seven(h[0]); } // !
    CASE(async_copy_to_managed, pass) { int *m = managed_memory(); FILL_LATE(d, 0); cudaMemcpyAsync(m, d, BYTES, TO_HOST); return is_seven(m[0]); }
    CASE(async_copy_to_managed_by_default_kind, race) { int *m = managed_memory(); FILL_LATE(d, 0); cudaMemcpyAsync(m, d, BYTES, cudaMemcpyDefault); return is_seven(m[0]); } // !
    CASE(async_copy_from_managed_is_reused, pass) { int *m = managed_memory(); m[0] = 7; linger<<<1, 1>>>(); cudaMemcpyAsync(d, m, BYTES, TO_DEVICE); m[0] = 0; return ends_as_seven(d); }
    CASE(async_copy_from_a_symbol_to_pageable, pass) { int *p; cudaGetSymbolAddress((void **)&p, on_device); FILL_LATE(p, 0); cudaMemcpyFromSymbolAsync(on_host, on_device, BYTES); return is_seven(on_host[0]); }
    CASE(async_copy_to_pageable, pass) { FILL_LATE(d, 0); cudaMemcpyAsync(on_host, d, BYTES, TO_HOST); return is_seven(on_host[0]); }
    CASE(async_copy_from_managed_to_pageable, pass) { int *m = managed_memory(); FILL_LATE(m, 0); cudaMemcpyAsync(on_host, m, BYTES, TO_HOST); return is_seven(on_host[0]); }
    CASE(async_copy_between_pinned, pass) { int *h = pinned_memory(), *e = pinned_memory(); FILL_LATE(h, 0); cudaMemcpyAsync(e, h, BYTES, cudaMemcpyHostToHost); return is_seven(e[0]); }
    CASE(async_copy_from_pageable_is_reused, pass) { on_host[0] = 7; linger<<<1, 1>>>(); cudaMemcpyAsync(d, on_host, BYTES, TO_DEVICE); on_host[0] = 0; return ends_as_seven(d); }
    CASE(async_copy_from_pageable_does_not_wait, race) { int *h = pinned_memory(); FILL_LATE(h, 0); cudaMemcpyAsync(d, on_host, BYTES, TO_DEVICE); return is_seven(h[0]); } // !
    CASE(async_copy_from_pinned_is_reused, race) { int *h = pinned_memory(); h[0] = 7; linger<<<1, 1>>>(); cudaMemcpyAsync(d, h, BYTES, TO_DEVICE); h[0] = 0; return ends_as_seven(d); } // !

    // What a stream waits for
    CASE(two_streams, race) { int *e = device_memory(); cudaStream_t s = new_stream(), t = new_stream(); FILL_LATE(d, s); copy<<<1, N, 0, t>>>(e, d); return ends_as_seven(e); } // !
    CASE(two_streams_on_two_halves, pass) { cudaStream_t s = new_stream(), t = new_stream(); fill<<<1, 32, 0, s>>>(d, 7); fill<<<1, 32, 0, t>>>(d + 32, 1); return ends_as_seven(d); }
    CASE(two_streams_on_alternate_bytes, pass) { cudaStream_t s = new_stream(), t = new_stream(); fill_every_other<<<1, N, 0, s>>>((char *)d); fill_every_other<<<1, N, 0, t>>>((char *)d + 1); return cudaDeviceSynchronize(); }
    CASE(two_streams_write_the_same, pass) { cudaStream_t s = new_stream(), t = new_stream(); FILL_LATE(d, s); fill<<<1, 32, 0, t>>>(d, 7); return ends_as_seven(d); }
    CASE(two_streams_add_atomically, pass) { cudaStream_t s = new_stream(), t = new_stream(); for (int i = 0; i < 7; i++) add_one<<<1, N, 0, i % 2 ? s : t>>>(d); return ends_as_seven(d); }
    CASE(two_streams_and_an_event, pass) { int *e = device_memory(); cudaStream_t s = new_stream(), t = new_stream(); cudaEvent_t v = new_event(); FILL_LATE(d, s); cudaEventRecord(v, s); cudaStreamWaitEvent(t, v); cudaEventDestroy(v); copy<<<1, N, 0, t>>>(e, d); return ends_as_seven(e); }
    CASE(an_event_is_recorded_after_the_wait, race) { int *e = device_memory(); cudaStream_t s = new_stream(), t = new_stream(); cudaEvent_t v = new_event(); cudaStreamWaitEvent(t, v); FILL_LATE(d, s); cudaEventRecord(v, s); copy<<<1, N, 0, t>>>(e, d); return ends_as_seven(e); } // !
    CASE(the_default_stream_lies_between, pass) { int *e = device_memory(); cudaStream_t s = new_stream(), t = new_stream(); FILL_LATE(d, s); cudaMemsetAsync(e, 0, BYTES); copy<<<1, N, 0, t>>>(e, d); return ends_as_seven(e); }
    CASE(an_event_on_the_default_stream_lies_between, pass) { int *e = device_memory(); cudaStream_t s = new_stream(), t = new_stream(); cudaEvent_t v = new_event(); FILL_LATE(d, s); cudaEventRecord(v); copy<<<1, N, 0, t>>>(e, d); return ends_as_seven(e); }
    CASE(a_new_stream_follows_the_default, pass) { int *e = device_memory(); FILL_LATE(d, 0); cudaStream_t s = new_stream(); copy<<<1, N, 0, s>>>(e, d); return ends_as_seven(e); }
    CASE(a_non_blocking_stream_after_the_default, race) { int *e = device_memory(); FILL_LATE(d, 0); cudaStream_t s = new_stream(cudaStreamNonBlocking); copy<<<1, N, 0, s>>>(e, d); return ends_as_seven(e); } // !
    CASE(a_copy_after_a_non_blocking_stream, race) { cudaStream_t s = new_stream(cudaStreamNonBlocking); FILL_LATE(d, s); cudaMemcpy(on_host, d, BYTES, TO_HOST); return is_seven(on_host[0]); } // !
    CASE(a_non_blocking_stream_after_an_upload, pass) { int *e = device_memory(); cudaStream_t s = new_stream(cudaStreamNonBlocking); on_host[0] = 7; linger<<<1, 1>>>(); cudaMemcpy(d, on_host, BYTES, TO_DEVICE); copy<<<1, N, 0, s>>>(e, d); return ends_as_seven(e); }
    CASE(a_non_blocking_stream_after_a_large_upload, race) { const int n = 1 << 20; int *e, *h = (int *)malloc(4 * n); cudaMalloc(&e, 4 * n); cudaStream_t s = new_stream(cudaStreamNonBlocking); h[n - N] = 7; cudaMemcpy(e, h, 4 * n, TO_DEVICE); copy<<<1, 1, 0, s>>>(d, e + n - N); return ends_as_seven(d); } // !
    CASE(a_non_blocking_stream_after_a_copy_to_a_symbol, pass) { cudaStream_t s = new_stream(cudaStreamNonBlocking); on_host[1] = 2; linger<<<1, 1>>>(); cudaMemcpyToSymbol(constants, on_host, 8); sum_variables<<<1, 1, 0, s>>>(d); return ends_as_seven(d); }
    CASE(a_symbol_is_copied_on_another_stream, race) { int *h = pinned_memory(); cudaStream_t s = new_stream(), t = new_stream(); h[1] = 2; linger<<<1, 1, 0, s>>>(); cudaMemcpyToSymbolAsync(constants, h, 8, 0, TO_DEVICE, s); sum_variables<<<1, 1, 0, t>>>(d); return ends_as_seven(d); } // !
    CASE(a_copy_after_a_destroyed_stream, pass) { cudaStream_t s = new_stream(); FILL_LATE(d, s); cudaStreamDestroy(s); cudaMemcpy(on_host, d, BYTES, TO_HOST); return is_seven(on_host[0]); }
    CASE(the_threads_stream_after_the_default, pass) { int *e = device_memory(); FILL_LATE(d, 0); copy<<<1, N, 0, cudaStreamPerThread>>>(e, d); return ends_as_seven(e); }
    CASE(the_threads_stream_after_another, race) { int *e = device_memory(); cudaStream_t s = new_stream(); FILL_LATE(d, s); copy<<<1, N, 0, cudaStreamPerThread>>>(e, d); return ends_as_seven(e); } // !
    CASE(async_memory_in_its_stream, pass) { int *e; cudaStream_t s = new_stream(); cudaMallocAsync(&e, BYTES, s); FILL_LATE(e, s); copy<<<1, N, 0, s>>>(d, e); cudaFreeAsync(e, s); return ends_as_seven(d); }
    CASE(async_memory_is_freed_in_another_stream, race) { int *e; cudaStream_t s = new_stream(), t = new_stream(); cudaMallocAsync(&e, BYTES, s); FILL_LATE(e, s); return cudaFreeAsync(e, t); } // !
    return 0;
}

extern "C" void solve(int *d, int which) { printf("%d", run_case(d, which)); }

#ifdef RECORDING
#include <sys/wait.h>
#include <unistd.h>

// Each case has a process of its own, since a fault spoils the device for the rest of one.
int main()
{
    setenv("CUDA_MODULE_LOADING", "EAGER", 1);
    for (int which = 0; case_name = nullptr, run_case(nullptr, which), case_name; which++) {
        printf("%s\t", case_name);
        fflush(stdout);
        if (fork() == 0) {
            alarm(10);
            solve(device_memory(), which);
            fflush(stdout);
            _exit(0);
        }
        int status;
        wait(&status);
        puts(status ? "crash" : "");
    }
}
#endif
