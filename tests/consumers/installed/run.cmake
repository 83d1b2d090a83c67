# An install works after it has been moved, and without the sources.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/script.cmake")

install_and_move("${WORK_DIR}/moved here")
test_project("${PROJECT}" "-Dclx_ROOT=${WORK_DIR}/moved here" -DSORT=ON)
