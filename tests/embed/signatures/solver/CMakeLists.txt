# A library whose header contains generated kernels.
add_library(solver STATIC solver.cpp)
target_link_libraries(solver PUBLIC clx::clx)
target_compile_options(solver PRIVATE ${WARNING_FLAGS})
clx_embed_kernels(solver FILES fluid.cl PUBLIC SIGNATURES)
clx_embed_kernels(solver FILES fluid.cl PUBLIC NAME solver_sources)
# The program has another app_kernels::load_::kernels.
clx_embed_kernels(solver FILES load.cl NAME app_kernels SIGNATURES)
clx_embed_kernels(solver FILES load.cl NAME solver_private)
install(TARGETS solver FILE_SET clx_kernels COMPONENT solver_headers)
