// The mean of a square of pixels. The host defines RADIUS, and `sampler` determines the values outside the image.
kernel void blur(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
    const int2 position = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int y = -RADIUS; y <= RADIUS; ++y)
        for (int x = -RADIUS; x <= RADIUS; ++x) sum += read_imagef(in, sampler, position + (int2)(x, y));
    write_imagef(out, position, sum / ((2 * RADIUS + 1) * (2 * RADIUS + 1)));
}
