# Runs the project with clx as a subdirectory, and then installed.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/script.cmake")

test_project("${PROJECT}")
install_and_move("${WORK_DIR}/prefix")
test_project("${PROJECT}" "-Dclx_ROOT=${WORK_DIR}/prefix")
