# Runs the Meson project where Meson is installed, with a copy of clx as its subproject.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/script.cmake")

find_program(meson meson)
if(NOT meson)
    skip("Meson is not installed")
endif()

file(COPY "${PROJECT}/meson.build" "${PROJECT}/loading.cpp" "${PROJECT}/../sort.cpp" DESTINATION "${WORK_DIR}/source")
copy_library("${WORK_DIR}/source/subprojects/clx")
file(COPY "${source_dir}/meson.build" DESTINATION "${WORK_DIR}/source/subprojects/clx")

set(ENV{CXX} "${compiler}")
set(ENV{CXXFLAGS} "${compiler_flags}")
# An installed clx would otherwise take precedence over the subproject.
run("${meson}" setup build source --buildtype=plain --force-fallback-for=clx --fatal-meson-warnings
    "-Dcmake_prefix_path=${prefix_path}")
# CTest controls the number of parallel jobs.
run("${meson}" compile -C build --jobs 1)
run("${meson}" test -C build --print-errorlogs --num-processes 1)
