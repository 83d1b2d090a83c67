# ./dev format and ./dev lint

# run_clang_format ARG...: runs clang-format over every C and C++ file except the generated one. A .h file
# outside tests/layer is OpenCL C.
run_clang_format() {
    require_packages clang-format-22
    find benchmarks examples include src tests tools \
        '(' -name '*.[chi]pp' -o -name '*.cppm' -o -name '*.c' -o -path 'tests/layer/*.h' ')' -not -path 'include/clx/single/*' \
        -not -path 'tests/data/*' -exec clang-format-22 "$@" {} +
}

# run_python_tool TOOL [ARG...]: pyproject.toml lists the files.
run_python_tool() {
    require_environment python-lint ruff mypy
    RUFF_CACHE_DIR=$build_root/ruff MYPY_CACHE_DIR=$build_root/mypy "$conda_root/python-lint/bin/$1" "${@:2}"
}

run_format() {
    run_clang_format -i
    run_python_tool ruff format --quiet
}

run_lint() {
    local directory=$build_root/lint
    require_toolchain doctest
    require_packages clang-22 clang-tidy-22 shellcheck libbenchmark-dev opencl-clhpp-headers libboost-dev libtbb-dev \
        libclblast-dev libopenmpi-dev openmpi-bin

    print_heading "The format (./dev format corrects it)"
    run_clang_format --dry-run --Werror
    run_python_tool ruff format --check

    print_heading "ShellCheck, ruff and mypy"
    # The scripts read each other's variables, which ShellCheck cannot see from a single file.
    shellcheck --shell bash --external-sources --exclude SC2154 dev .ci/run scripts/*.sh
    run_python_tool ruff check
    run_python_tool mypy

    print_heading clang-tidy
    CC=clang-22 configure_strict lint -DCMAKE_CXX_COMPILER=clang++-22 "-DCMAKE_CXX_FLAGS=$(print_libstdcxx_flag)" \
        -DCLX_BUILD_BENCHMARKS=ON -DCLX_BUILD_FUZZERS=ON "$(print_tools_option)"
    # The headers that clx_embed_kernels generates must exist.
    # shellcheck disable=SC2046
    run_quietly build_targets lint $(cmake --build "$directory" --target help |
        grep -oE '\b[a-z_]+_embed_[a-z_]+' | sort -u)

    # The consumers are projects of their own, so clang-tidy infers their flags from nearby files. It cannot
    # build the module that those in module/ import.
    {
        sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' "$directory/compile_commands.json" | awk '!seen[$0]++'
        find tests/consumers -name '*.cpp' -not -name embedded.cpp -not -path '*/module/*'
    } | xargs -d '\n' -n 1 -P "$jobs" clang-tidy-22 --quiet --config-file .clang-tidy -p "$directory" \
        "--extra-arg=-I$PWD/tests/consumers/existing_target/marker" 2>&1 | sed '/^[0-9]* warnings\? generated\.$/d'
}
