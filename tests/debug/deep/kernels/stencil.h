// The edges of a row repeat.
uchar pixel(global const uchar* image, int x, int y, int width, int mistake) {
    return image[y * width + clamp(x, 0, mistake == past_buffer ? width : width - 1)]; // [pixel]
}
