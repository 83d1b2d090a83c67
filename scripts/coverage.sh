# ./dev coverage

run_coverage() {
    local directory=$build_root/coverage minimum=95 program objects percent
    require_toolchain doctest
    require_packages oclgrind clang-22 libclang-rt-22-dev llvm-22
    configure_strict coverage -DCMAKE_CXX_COMPILER=clang++-22 "$(print_tools_option)" \
        "-DCMAKE_CXX_FLAGS=$(print_libstdcxx_flag) -fprofile-instr-generate -fcoverage-mapping -fprofile-update=atomic"
    build_targets coverage
    rm -rf "$directory/profiles"
    LLVM_PROFILE_FILE=$directory/profiles/%m.profraw run_labelled_tests coverage 'suite|example|deep|clx_layer_tests'
    llvm-profdata-22 merge "$directory"/profiles/*.profraw -o "$directory/all.profdata"

    # llvm-cov counts a function as missed if the first program that has it does not use it, so the suite is first.
    objects=(-object "$directory/tests/clx_tests")
    while IFS= read -r program; do
        objects+=(-object "$program")
    done < <(find "$directory/tests" "$directory/examples" -name CMakeFiles -prune -o -name output -prune -o \
        -type f -executable -not -name '*.so' -not -name clx_tests -print)
    [[ ! -f $directory/tools/libclx_layer.so ]] || objects+=(-object "$directory/tools/libclx_layer.so")
    set -- "${objects[@]}" -instr-profile "$directory/all.profdata" -ignore-filename-regex /single/ -sources include/clx
    llvm-cov-22 show -format html -show-instantiations=false -output-dir "$directory/html" "$@"
    llvm-cov-22 report -show-region-summary=false -show-branch-summary=false "$@" | tee "$directory/report.txt"

    percent=$(awk '$1 == "TOTAL" { print $NF }' "$directory/report.txt")
    print_heading "Line coverage is $percent. Each line is shown in $directory/html/index.html"
    ((${percent%%.*} >= minimum)) || exit_with_error "line coverage is under $minimum%"
}
