#ifdef __OPENCL_VERSION__
typedef float4 cl_float4;
#endif

typedef struct {
    cl_float4 position;
} particle;

enum direction { forwards, backwards };
