# Builds and runs a project that needs no setup.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")

test_project("${PROJECT}")
