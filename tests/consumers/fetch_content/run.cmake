# Creates a repository from the working tree, so that uncommitted changes are tested.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/script.cmake")

find_program(git git)
if(NOT git)
    skip("git is not installed")
endif()

# Neither the user's settings nor the variables that git sets for a hook may affect this repository.
file(TOUCH "${WORK_DIR}/gitconfig")
set(ENV{GIT_CONFIG_GLOBAL} "${WORK_DIR}/gitconfig")
foreach(variable GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE)
    unset(ENV{${variable}})
endforeach()

copy_library("${WORK_DIR}/clx")
run("${git}" -C clx init --quiet --initial-branch=main)
run("${git}" -C clx add .)
run("${git}" -C clx -c user.name=test -c user.email=test@example.invalid commit --quiet --message=release)
run("${git}" -C clx tag release)
test_project("${PROJECT}" "-DCLX_URL=file://${WORK_DIR}/clx")
