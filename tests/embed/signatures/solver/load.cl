kernel void from_library(int value) {}
