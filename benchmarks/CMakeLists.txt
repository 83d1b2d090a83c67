# clx_bench times clx and each peer that is installed. The script `run` starts it, and reports the results.
# clx_sweep times the algorithms alone, over more types and sizes.

if(CMAKE_CXX_STANDARD LESS 23)
    set(CMAKE_CXX_STANDARD 23)
endif()

find_package(benchmark CONFIG REQUIRED)
find_package(TBB CONFIG QUIET)
find_path(CLX_OPENCL_HPP_DIR CL/opencl.hpp HINTS ${clx_opencl_include_dirs})
find_path(CLX_BOOST_COMPUTE_DIR boost/compute.hpp)
find_path(CLX_CLBLAST_DIR clblast_c.h)
find_library(CLX_CLBLAST_LIBRARY clblast)

# The families of tasks, and their peers for CUDA. They register themselves, so they are in object libraries.
set(task_sources
    algorithms/merges.cpp
    algorithms/primitives.cpp
    algorithms/segments.cpp
    algorithms/selections.cpp
    algorithms/sorts.cpp)
set(cub_sources
    algorithms/filters_cub.cu
    algorithms/merges_cub.cu
    algorithms/reductions_cub.cu
    algorithms/scans_cub.cu
    algorithms/segments_cub.cu
    algorithms/selections_cub.cu
    algorithms/sorts_cub.cu)

add_library(clx_bench_std_peers MODULE algorithms/std_peers.cpp)
set_target_properties(clx_bench_std_peers PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(clx_bench_std_peers PRIVATE clx_warnings $<TARGET_NAME_IF_EXISTS:TBB::tbb>)
target_compile_definitions(clx_bench_std_peers PRIVATE HAS_TBB=$<TARGET_EXISTS:TBB::tbb>)
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native CLX_HAS_MARCH_NATIVE)
if(CLX_HAS_MARCH_NATIVE)
    target_compile_options(clx_bench_std_peers PRIVATE -O3 -march=native -fopenmp-simd)
endif()

add_library(clx_bench_tasks OBJECT algorithms/candidates.cpp ${task_sources})
target_link_libraries(clx_bench_tasks PUBLIC clx::clx clx_warnings Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(clx_bench_tasks PRIVATE "STD_PEERS_MODULE=\"$<TARGET_FILE:clx_bench_std_peers>\"")

add_executable(clx_sweep algorithms/sweep.cpp)
target_link_libraries(clx_sweep PRIVATE clx_bench_tasks)
add_dependencies(clx_sweep clx_bench_std_peers)

add_executable(clx_bench harness.cpp algorithms/rows.cpp call_rows.cpp launch_rows.cpp memory_rows.cpp
               memory_call_rows.cpp program_rows.cpp replay_rows.cpp peer_c.cpp)
target_link_libraries(clx_bench PRIVATE clx_bench_tasks benchmark::benchmark)
add_dependencies(clx_bench clx_sweep)
target_include_directories(clx_bench PRIVATE "${PROJECT_SOURCE_DIR}/examples")
clx_embed_kernels(clx_bench FILES ../examples/kernels/matrix_multiply.cl)

if(CLX_OPENCL_HPP_DIR)
    target_sources(clx_bench PRIVATE peer_opencl_hpp.cpp)
    target_include_directories(clx_bench SYSTEM PRIVATE "${CLX_OPENCL_HPP_DIR}")
endif()
if(CLX_BOOST_COMPUTE_DIR)
    target_sources(clx_bench PRIVATE peer_boost_compute.cpp algorithms/boost_peers.cpp)
    target_include_directories(clx_bench SYSTEM PRIVATE "${CLX_BOOST_COMPUTE_DIR}")
endif()
if(CLX_CLBLAST_DIR AND CLX_CLBLAST_LIBRARY)
    target_link_libraries(clx_bench PRIVATE "${CLX_CLBLAST_LIBRARY}")
    target_include_directories(clx_bench SYSTEM PRIVATE "${CLX_CLBLAST_DIR}")
endif()
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
    # CUB picks its tuning when it is compiled, so name your GPU's architecture if it is not among these.
    set(CMAKE_CUDA_ARCHITECTURES "80;90" CACHE STRING "The GPU architectures to compile CUB for")
    enable_language(CUDA)
    add_library(clx_bench_cuda OBJECT ${cub_sources})
    # clang-tidy goes through the compile commands, and cannot read nvcc's.
    set_target_properties(clx_bench_cuda PROPERTIES CUDA_STANDARD 17 EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(clx_bench PRIVATE clx_bench_cuda)
    target_link_libraries(clx_sweep PRIVATE clx_bench_cuda)
    find_package(CUDAToolkit QUIET)
    if(TARGET CUDA::cublas)
        target_sources(clx_bench_cuda PRIVATE product_cublas.cu)
        target_link_libraries(clx_bench_cuda PRIVATE CUDA::cublas)
    endif()
endif()
target_compile_definitions(clx_bench PRIVATE
    HAS_CUBLAS=$<TARGET_EXISTS:CUDA::cublas>
    HAS_OPENCL_HPP=$<BOOL:${CLX_OPENCL_HPP_DIR}>
    HAS_BOOST_COMPUTE=$<BOOL:${CLX_BOOST_COMPUTE_DIR}>
    HAS_CLBLAST=$<AND:$<BOOL:${CLX_CLBLAST_DIR}>,$<BOOL:${CLX_CLBLAST_LIBRARY}>>)

add_executable(clx_bench_debug_overhead debug_overhead.cpp)
target_link_libraries(clx_bench_debug_overhead PRIVATE clx::clx clx::debug clx_warnings Threads::Threads)
target_link_options(clx_bench_debug_overhead PRIVATE -Wl,--wrap=dlsym)
add_dependencies(clx_bench clx_bench_debug_overhead)

# The rows for these two run the examples themselves.
if(CLX_BUILD_EXAMPLES)
    add_dependencies(clx_bench vector_add matrix_add)
endif()
