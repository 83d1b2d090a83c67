// A libOpenCL.so.1 with no OpenCL function. With HAS_LAYERS, it contains the string that the launchers search for.

const char* get_loader_variable() {
#ifdef HAS_LAYERS
    return "OPENCL_LAYERS";
#else
    return "OCL_ICD_VENDORS";
#endif
}
