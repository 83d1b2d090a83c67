# Translation units with different settings link into one program, and each keeps its own settings.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)
enable_testing()

add_subdirectory("${CLX_CHECKOUT}" clx)

add_executable(mixed main.cpp)
target_compile_features(mixed PRIVATE cxx_std_20)
foreach(unit default_settings no_exceptions dynamic old_target)
    add_library(${unit} OBJECT unit.cpp)
    target_compile_definitions(${unit} PRIVATE UNIT=${unit})
    target_link_libraries(${unit} PRIVATE clx::clx)
    target_link_libraries(mixed PRIVATE ${unit})
endforeach()
target_compile_options(no_exceptions PRIVATE $<IF:$<CXX_COMPILER_ID:MSVC>,/EHs-c-,-fno-exceptions>)
target_link_libraries(dynamic PRIVATE clx::dynamic)
target_compile_definitions(old_target PRIVATE CL_TARGET_OPENCL_VERSION=120)

add_test(NAME mixed COMMAND mixed)
add_test(NAME mixed_error COMMAND mixed error)
set_tests_properties(mixed mixed_error PROPERTIES ENVIRONMENT "CLX_OPENCL_LIBRARY=${PROJECT_BINARY_DIR}/no_such_library")
