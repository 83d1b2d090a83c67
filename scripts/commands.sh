# The short commands of ./dev.

# The tests that start a compiler or repeat others. ./dev check slow runs them; ./dev test does not.
slow_labels='compile|consumer|checked'

run_demo() {
    local examples=(device_info vector_add matrix_add) example
    require_toolchain
    print_heading "Building ${examples[*]}"
    build_default "${examples[@]}"
    for example in "${examples[@]}"; do
        print_heading "$example"
        "$build_root/default/examples/$example"
    done
}

run_test() {
    require_toolchain doctest
    has_command oclgrind || require_packages oclgrind
    print_heading "Building the examples and tests"
    build_default
    print_heading "Running the tests"
    (($# > 0)) || set -- -LE "^($slow_labels)\$"
    run_tests default "$@"
}

run_bench() {
    require_toolchain doctest
    require_packages python3 libbenchmark-dev opencl-clhpp-headers libboost-dev libtbb-dev libclblast-dev
    configure_build bench default -DCLX_BUILD_BENCHMARKS=ON
    build_targets bench clx_bench
    benchmarks/run "$build_root/bench" "$@"
}

run_single() {
    case ${1:-} in
    '') cmake -P cmake/single-header.cmake ;;
    --check) cmake -DCHECK=ON -P cmake/single-header.cmake ;;
    *) exit_with_error "usage: ./dev single [--check]" ;;
    esac
}

run_docs() {
    require_packages doxygen
    mkdir -p "$build_root/docs"
    CLX_VERSION=$(sed -n 's/^#define CLX_VERSION_[A-Z]* //p' include/clx/config.hpp | paste -s -d . -) \
    CLX_DOCS_DIR=$build_root/docs doxygen docs/Doxyfile
    print_heading "The reference is in $build_root/docs/html/index.html"
}
