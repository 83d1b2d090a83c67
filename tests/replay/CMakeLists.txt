# clx-replay, on the stored capture of format version 1. tests/debug/deep has the tests of its simulations.

if(TARGET clx_replay AND NOT CMAKE_CROSSCOMPILING)
    foreach(name stored_capture invalid_input)
        clx_add_script_test("clx-replay: ${name}" deep ${name}.cmake "-DREPLAY=$<TARGET_FILE:clx_replay>"
                            "-DCAPTURE=${PROJECT_SOURCE_DIR}/tests/data/capture_1")
    endforeach()
endif()
