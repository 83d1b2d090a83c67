# Each .cpp file here is an invalid use that must not compile. Its first line, `// error: REGEX`, must match the compiler's
# diagnostic. `// first error: REGEX` must match the first error's own line, in a short diagnostic, with Clang too.
# With CLX_TEST_VALID defined the use is valid, which shows that the file has no other error.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    clx_add_script_test("compile_fail: ${name}" compile expect_error.cmake "-DSOURCE=${source}")
endforeach()
clx_add_script_test("compile_fail: the valid forms compile" compile valid.cmake)
