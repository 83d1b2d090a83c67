# ./dev fuzz

build_fuzzers() {
    require_toolchain doctest
    require_packages clang-22 libclang-rt-22-dev llvm-22
    configure_build fuzz debug -DCMAKE_CXX_COMPILER=clang++-22 "-DCMAKE_CXX_FLAGS=$(print_libstdcxx_flag)" \
        -DCLX_BUILD_FUZZERS=ON
    build_targets fuzz clx_fuzzers
}

run_fuzz() {
    local seconds=${1:-60} directory=$build_root/fuzz source name
    [[ $seconds =~ ^[1-9][0-9]*$ ]] || exit_with_error "usage: ./dev fuzz [SECONDS]"
    build_fuzzers
    for source in tests/fuzz/*.cpp; do
        name=$(basename "$source" .cpp)
        print_heading "$name, for $seconds s"
        # The corpus persists between runs.
        set -- "$directory/corpus/$name"
        mkdir -p "$1"
        [[ ! -d tests/fuzz/seeds/$name ]] || set -- "$@" "tests/fuzz/seeds/$name"
        [[ ! -f tests/fuzz/$name.dict ]] || set -- "$@" "-dict=tests/fuzz/$name.dict"
        "$directory/tests/fuzz_$name" "$@" "-max_total_time=$seconds" -timeout=25 -verbosity=0 -print_funcs=0 \
            -print_final_stats=1 "-artifact_prefix=$directory/$name-"
    done
}
