# Shared functions of ./dev: messages, directories, and CMake's three steps.

build_root=${CLX_BUILD_DIR:-build}
[[ $build_root == /* ]] || build_root=$PWD/$build_root
jobs=${CLX_JOBS:-$(getconf _NPROCESSORS_ONLN)}

print_heading() { printf '\n== %s\n' "$*"; }

exit_with_error() {
    printf 'dev: %s\n' "$*" >&2
    exit 1
}

has_command() { command -v "$1" >/dev/null; }

# Runs a command, and prints its output only if it fails.
run_quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    exit_with_error "command failed: $*"
}

# Sets $temp_dir to a new temporary directory, which is removed when the calling shell exits.
create_temporary_directory() {
    temp_dir=$(mktemp -d)
    trap 'rm -rf "$temp_dir"' EXIT
}

# Prints the CMake option that builds the tools, on a system that supports them.
print_tools_option() {
    if [[ $OSTYPE == linux* ]]; then echo -DCLX_BUILD_TOOLS=ON; else echo -DCLX_BUILD_TOOLS=OFF; fi
}

# configure_build NAME PRESET [CMAKE_ARG...]
configure_build() {
    local directory=$build_root/$1 preset=$2
    shift 2
    if [[ ! -f $directory/CMakeCache.txt ]] && has_command ninja; then set -- -G Ninja "$@"; fi
    run_quietly cmake --preset "$preset" -B "$directory" "$@"
}

# configure_strict NAME [CMAKE_ARG...]: warnings are errors. To build quickly, it has no debug information, and the
# examples are compiled once too.
configure_strict() { configure_build "$1" debug -DCMAKE_CXX_FLAGS_DEBUG= -DCLX_USE_COMPILED=ON "${@:2}"; }

# build_targets NAME [TARGET...]
build_targets() {
    local directory=$build_root/$1
    shift
    cmake --build "$directory" --parallel "$jobs" --target "${@:-all}"
}

# build_default [TARGET...]: the build of demo, test and the driver checks. A warning fails only CI.
build_default() {
    configure_build default default "-DCLX_WERROR=${CI:-OFF}" "$(print_tools_option)"
    build_targets default "$@"
}

# run_tests NAME [CTEST_ARG...]
run_tests() { ctest --test-dir "$build_root/$1" --parallel "$jobs" --output-on-failure --no-tests=error "${@:2}"; }

# Removes the two lines of each passing test from CTest's output.
filter_passed_tests() { sed -E '/^ +Start +[0-9]+: /d; / Passed +[0-9.]+ sec$/d'; }

# run_labelled_tests NAME LABEL_REGEX [CTEST_ARG...]
run_labelled_tests() { run_tests "$1" -L "^($2)\$" "${@:3}" | filter_passed_tests; }
