# FetchContent, from a git URL.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)
enable_testing()

include(FetchContent)
FetchContent_Declare(clx GIT_REPOSITORY "${CLX_URL}" GIT_TAG release)
FetchContent_MakeAvailable(clx)

include(../sort.cmake)
