#if __OPENCL_VERSION__ != 200
#error "-cl-std does not set the version"
#endif

kernel void pipes(read_only pipe forced in, queue_t queue, global atomic_int* count) {
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ atomic_store(count, 1); });
}
