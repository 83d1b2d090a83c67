# A project that does not link clx::module has no rule for the module, also with a generator that lacks modules.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/script.cmake")

find_program(ninja ninja)
find_program(make make)
if(NOT ninja OR NOT make)
    skip("it needs ninja and make")
endif()

foreach(variant "Ninja;${ninja}" "Unix Makefiles;${make}")
    list(POP_FRONT variant generator make_program)
    configure_project("${CMAKE_CURRENT_LIST_DIR}/../subdirectory" "${WORK_DIR}/${generator}"
                      -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -UCMAKE_CXX_SCAN_FOR_MODULES)
    file(READ "${WORK_DIR}/${generator}/compile_commands.json" commands)
    expect_matches("${commands}" "\"file\": [^\n]*vector_add[.]cpp" 1)
    expect_matches("${commands}" "clx[.]cppm" 0)
endforeach()
