# Hides the OpenCL library, from the install as well as from the consumer.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/script.cmake")

set(opencl_library OFF)
install_and_move("${WORK_DIR}/prefix")
test_project("${PROJECT}" "-Dclx_ROOT=${WORK_DIR}/prefix")
