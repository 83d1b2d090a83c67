# Each .cpp file here is a program, and a test, of the same name. Exit status 77 means that a feature is unsupported.

find_package(CLBlast CONFIG QUIET)
# The system's MPI is built for neither a sanitizer nor 32 bits.
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
if(NOT CMAKE_CROSSCOMPILING AND NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}" MATCHES "-fsanitize|-m32")
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI QUIET COMPONENTS CXX)
endif()

set(libraries clx_development clx_debugging $<$<BOOL:${CLX_USE_COMPILED}>:clx_definitions>)
set(cache "CLX_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/heat_mpi[.]cpp$")
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    if(name STREQUAL "clblast_interop" AND NOT CLBlast_FOUND)
        clx_add_skipped_test(${name} "CLBlast was not found")
        continue()
    endif()
    add_executable(${name} "${source}")
    target_link_libraries(${name} PRIVATE ${libraries})
    add_test(NAME ${name} COMMAND ${name})
    add_test(NAME "${name} under CLX_CHECK" COMMAND ${name})
    set_tests_properties(${name} "${name} under CLX_CHECK" PROPERTIES
        LABELS example SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT "${cache}")
    set_tests_properties("${name} under CLX_CHECK" PROPERTIES
        LABELS checked ENVIRONMENT "${cache};CLX_CHECK=1" FAIL_REGULAR_EXPRESSION CLX_CHECK_FAILED)
endforeach()

# The first three examples catch exceptions, whatever the others are built with.
if(CLX_NO_EXCEPTIONS AND NOT MSVC)
    set_source_files_properties(device_info.cpp vector_add.cpp matrix_add.cpp PROPERTIES COMPILE_OPTIONS -fexceptions)
    clx_keep_header_only(device_info vector_add matrix_add)
endif()
if(TARGET no_exceptions)
    target_compile_options(no_exceptions PRIVATE ${clx_no_exceptions_flags})
    clx_keep_header_only(no_exceptions)
endif()
if(TARGET clblast_interop)
    target_link_libraries(clblast_interop PRIVATE clblast)
endif()
if(TARGET device_info AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME "device_info --all" COMMAND device_info --all)
    add_test(NAME "device_info --json" COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:device_info>"
                                               -P "${PROJECT_SOURCE_DIR}/tests/cmake/json-output.cmake")
    set_tests_properties("device_info --all" "device_info --json" PROPERTIES LABELS example)
endif()

clx_embed_kernels(matrix_multiply FILES kernels/matrix_multiply.cl)
add_test(NAME "matrix_multiply --tune" COMMAND matrix_multiply --tune 33 68 21)
set_tests_properties("matrix_multiply --tune" PROPERTIES LABELS example TIMEOUT 600)
clx_embed_kernels(image_blur FILES kernels/image_blur.cl)
clx_embed_kernels(conjugate_gradient FILES kernels/conjugate_gradient.cl)

# SIGNATURES needs clang, and the examples must build without it.
clx_detail_find_clang(clang_problem)
if(clang_problem STREQUAL "")
    clx_embed_kernels(nbody FILES kernels/nbody.cl SIGNATURES)
    target_compile_definitions(nbody PRIVATE NBODY_HAS_SIGNATURES)
else()
    message(STATUS "nbody gets no generated signature, because that needs clang and ${clang_problem}")
    clx_embed_kernels(nbody FILES kernels/nbody.cl)
endif()

if(MPI_CXX_FOUND AND MPIEXEC_EXECUTABLE)
    add_executable(heat_mpi heat_mpi.cpp)
    target_link_libraries(heat_mpi PRIVATE ${libraries} MPI::MPI_CXX)
    set(ranks "${MPIEXEC_NUMPROC_FLAG}")
    set(heat "$<TARGET_FILE:heat_mpi>")
    add_test(NAME "heat_mpi on 1 rank" COMMAND "${MPIEXEC_EXECUTABLE}" ${ranks} 1 "${heat}")
    add_test(NAME "heat_mpi on 3 ranks" COMMAND "${MPIEXEC_EXECUTABLE}" ${ranks} 3 "${heat}")
    add_test(NAME "heat_mpi with a failing rank" COMMAND "${MPIEXEC_EXECUTABLE}" ${ranks} 2 "${heat}" :
                                                         ${ranks} 1 env CLX_DEVICE=no-such-device "${heat}")
    file(STRINGS mpi.env settings REGEX "^[A-Z]")
    set_tests_properties("heat_mpi on 1 rank" "heat_mpi on 3 ranks" "heat_mpi with a failing rank" PROPERTIES
        LABELS example TIMEOUT 300 RESOURCE_LOCK mpi
        ENVIRONMENT "${settings};${cache}")
    add_test(NAME "heat_mpi under CLX_CHECK" COMMAND "${MPIEXEC_EXECUTABLE}" ${ranks} 3 "${heat}")
    set_tests_properties("heat_mpi under CLX_CHECK" PROPERTIES
        LABELS checked TIMEOUT 300 RESOURCE_LOCK mpi ENVIRONMENT "${settings};${cache};CLX_CHECK=1")
    set_tests_properties("heat_mpi with a failing rank" PROPERTIES
        PASS_REGULAR_EXPRESSION "rank 2: CL_DEVICE_NOT_FOUND.*no-such-device")
else()
    clx_add_skipped_test(heat_mpi "no MPI was found that suits this build")
endif()
