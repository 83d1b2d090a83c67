# Every header, and the expansion of clx's own macros, compiles after the macros of Qt, windows.h and X11.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")

file(GLOB_RECURSE headers RELATIVE "${source_dir}/include" "${source_dir}/include/*pp")
list(FILTER headers EXCLUDE REGEX "/single/")

# The standard headers come first, since some of them do not compile after the macros min and max.
set(source_code "")
foreach(header IN LISTS headers)
    file(STRINGS "${source_dir}/include/${header}" standard_includes REGEX "^#include <[a-z_]+>")
    list(TRANSFORM standard_includes REPLACE "^#include (<[a-z_]+>).*"
         "#if __has_include(\\1)\n#include \\1\n#endif\n")
    string(APPEND source_code ${standard_includes})
endforeach()

string(APPEND source_code "#include \"${CMAKE_CURRENT_LIST_DIR}/foreign_macros.inc\"\n")
list(FILTER headers EXCLUDE REGEX "/detail/")
foreach(header IN LISTS headers)
    string(APPEND source_code "#include <${header}>\n")
endforeach()
file(WRITE "${WORK_DIR}/main.cpp" "${source_code}
struct point { float x, y; };
CLX_STRUCT(point, x, y)
clx::result<void> finish(const clx::queue& queue) { CLX_TRY(queue.finish()); return {}; }
")
run(${syntax_command} main.cpp)
run(${syntax_command} -DCLX_RUNTIME_LOADING -DCLX_SEPARATE_COMPILATION main.cpp)
