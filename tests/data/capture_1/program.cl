typedef struct { int term; } settings;

kernel void combine(read_only image2d_t pixels, sampler_t sampler, global const int* whole, global int* part,
                    local int* last_item, settings added, global int* absent) {
    const int i = get_global_id(0) - 1;
    *last_item = i;
    part[i] = (absent ? 0 : read_imageui(pixels, sampler, (int2)(i + 1, 0)).x) + whole[i] + added.term + TERM;
}
