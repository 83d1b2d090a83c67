# ./dev check: other compilers, the sanitizers, other drivers and the packages. Each part is a function check_PART.

source scripts/applications.sh
source scripts/ports.sh

ci_parts='slow compilers asan rusticl oclgrind packages'
# shellcheck disable=SC2034
release_parts='tsan pocl7 intel mesa25 i386 wine spills applications builtins'
# The tests that use a real driver.
driver_labels='clx_tests|clx_check_tests|example'

check_slow() {
    require_packages git meson clang-22 librandom123-dev opencl-clhpp-headers
    build_default
    run_labelled_tests default "$slow_labels"
}

check_compilers() {
    local prefix=$conda_root/gcc13
    print_heading "All code with GCC 13, no exceptions, and the OpenCL target 120"
    # This compiler has a separate sysroot, and does not search /usr/include.
    require_environment gcc13 gxx=13 opencl-headers ocl-icd doctest
    configure_strict gcc13 "-DCMAKE_CXX_COMPILER=$prefix/bin/g++" "-DCMAKE_PREFIX_PATH=$prefix" -DCLX_NO_EXCEPTIONS=ON \
        -DCMAKE_CXX_FLAGS=-DCL_TARGET_OPENCL_VERSION=120 -DCMAKE_DISABLE_FIND_PACKAGE_{CLBlast,MPI}=ON
    build_targets gcc13
    run_labelled_tests gcc13 'clx_fake_tests|example'
    # Only the default build compiles the tools, because the layer takes 40 s.
    printf '%s\0' tools/*/*.cpp | xargs -0 -n 1 -P "$jobs" "$prefix/bin/g++" -std=c++23 -fsyntax-only -Iinclude \
        -isystem "$prefix/include" -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wold-style-cast -Werror \
        -DCLX_RUNTIME_LOADING '-DCLX_TOOLS_VERSION=""' '-DCLX_RELATIVE_LIBDIR=""'

    print_heading "The headers and the examples as C++26"
    configure_strict cxx26 -DCMAKE_CXX_STANDARD=26 -DBUILD_TESTING=OFF
    build_targets cxx26
    local all_headers=(-Wall -Wextra -Werror -fsyntax-only -DCLX_WITH_EXTRAS -include include/clx/single/clx.hpp -xc++)
    "${CXX:-c++}" -std=c++26 "${all_headers[@]}" /dev/null

    print_heading "The headers with libc++"
    require_packages clang-22 libc++-22-dev
    clang++-22 -std=c++20 -stdlib=libc++ -Qunused-arguments "${all_headers[@]}" /dev/null

    print_heading "The fuzzers, which include internal headers on their own"
    build_fuzzers
}

# configure_sanitized PRESET [CMAKE_ARG...]
configure_sanitized() {
    require_packages clang-22 libclang-rt-22-dev llvm-22
    configure_build "$1" "$1" -DCMAKE_CXX_COMPILER=clang++-22 "-DCMAKE_CXX_FLAGS=$(print_libstdcxx_flag)" \
        -DCLX_USE_COMPILED=ON "${@:2}"
}

check_asan() {
    configure_sanitized asan -DCLX_USE_DYNAMIC=ON
    build_targets asan
    export UBSAN_OPTIONS=print_stacktrace=1
    # PoCL's compiler leaks, and suppressing that would hide real leaks, so leaks are detected on the fake driver.
    # PoCL also replaces the signal stack of the thread that starts it, which the sanitizer could not free.
    ASAN_OPTIONS=detect_leaks=0:use_sigaltstack=0 run_labelled_tests asan "$driver_labels"
    run_labelled_tests asan suite -LE '^clx_(check_)?tests$'
}

check_builtins() {
    require_packages python3-pyopencl oclgrind pocl-opencl-icd
    # Only Debian's interpreter has Debian's modules.
    OCL_ICD_VENDORS=pocl.icd /usr/bin/python3 tests/builtins/compare.py
}

check_tsan() {
    configure_sanitized tsan
    build_targets tsan
    # Each test is a process, and by default sleeps for a second at its exit.
    TSAN_OPTIONS="suppressions='$PWD/tests/tsan.supp':atexit_sleep_ms=50" run_labelled_tests tsan 'suite|example'
}

check_rusticl() {
    require_packages mesa-opencl-icd
    build_default
    OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe run_labelled_tests default "$driver_labels"
}

# test_conda_driver NAME PACKAGE: the driver needs its own C++ library, or the loader silently skips it.
test_conda_driver() {
    require_environment "$@"
    build_default
    OCL_ICD_VENDORS=$conda_root/$1/etc/OpenCL/vendors LD_PRELOAD=$conda_root/$1/lib/libstdc++.so.6 \
        run_labelled_tests default "$driver_labels"
}

check_pocl7() { test_conda_driver pocl7 pocl-cpu; }

check_intel() { test_conda_driver intel intel-opencl-rt; }

# run_under_oclgrind PROGRAM [ARG...]: fails on an invalid access or a race.
run_under_oclgrind() {
    local status=0
    (cd "$temp_dir" && CLX_CACHE_DIR=$temp_dir oclgrind --data-races --log oclgrind.log "$@") || status=$?
    ((status == 0 || status == 77)) || exit_with_error "$1 exited with status $status"
    [[ ! -s $temp_dir/oclgrind.log ]] ||
        exit_with_error "Oclgrind reports for $1: $(head -n 40 "$temp_dir/oclgrind.log")"
}

check_oclgrind() {
    local source example
    # Arguments that make an example small enough for a simulator.
    local -A arguments=([vector_add]=1009 [reduce]=1009 [multi_device]=1009 [overlap]=1009 [conjugate_gradient]=7
        [nbody]=64 [particle_grid]=211 [sales_report]=211 [matrix_add]='37 23' [heat_mpi]='13 7 3'
        [matrix_multiply]='37 70 21')
    require_packages oclgrind libopenmpi-dev openmpi-bin
    build_default
    OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so run_labelled_tests default 'clx_tests|clx_check_tests'

    print_heading "The algorithms and the examples, checked for invalid accesses and races"
    create_temporary_directory
    run_under_oclgrind "$build_root/default/tests/clx_tests" \
        '--source-file=*algorithms_results*,*algorithms_keys*,*algorithms_merge*,*algorithms_segmented*'
    # heat_mpi runs here as a single rank, without mpirun.
    set -a
    # shellcheck disable=SC1091
    source examples/mpi.env
    set +a
    for source in examples/*.cpp; do
        example=$(basename "$source" .cpp)
        # CLBlast's kernels are third-party code.
        [[ $example != clblast_interop ]] || continue
        # shellcheck disable=SC2086
        run_under_oclgrind "$build_root/default/examples/$example" ${arguments[$example]:-}
    done
}

# test_installed DIRECTORY PREFIX: builds vector add and an embedded kernel against a package, and runs them.
test_installed() {
    run_quietly cmake -S tests/consumers/installed -B "$1" "-DCLX_CHECKOUT=$PWD" "-Dclx_ROOT=$2"
    run_quietly cmake --build "$1" --parallel "$jobs"
    ctest --test-dir "$1" --output-on-failure --no-tests=error
}

# test_tools DIRECTORY: checks, traces and simulates $temp_dir/vector_add with the tools in DIRECTORY.
test_tools() {
    "$1/clx-check" "$1/clx-trace" -o "$temp_dir/trace.json" "$temp_dir/vector_add" 1000
    grep -q '"ph":"X"' "$temp_dir/trace.json" || exit_with_error "the trace of $1/clx-trace has no command"
    "$1/clx-check" --deep "$temp_dir/vector_add" 1000 2>"$temp_dir/deep.log"
    grep -q '^  [0-9]* simulated' "$temp_dir/deep.log" || exit_with_error "$1/clx-check --deep simulated no launch"
}

check_packages() {
    local flags architecture
    require_packages pkg-config dpkg-dev file oclgrind
    create_temporary_directory
    configure_build packages default -DBUILD_TESTING=OFF -DCLX_BUILD_EXAMPLES=OFF
    run_quietly cpack --config "$build_root/packages/CPackConfig.cmake" -G TGZ -B "$temp_dir"
    build_default clx_tools
    run_quietly cpack --config "$build_root/default/CPackConfig.cmake" -G DEB -B "$temp_dir"

    print_heading "The .tar.gz, through find_package and pkg-config"
    mkdir "$temp_dir/tgz"
    tar --extract --file "$temp_dir"/clx-*.tar.gz --directory "$temp_dir/tgz" --strip-components 1
    test_installed "$temp_dir/tgz-consumer" "$temp_dir/tgz"
    flags=$(PKG_CONFIG_PATH=$temp_dir/tgz/share/pkgconfig pkg-config --cflags --libs clx)
    # shellcheck disable=SC2086
    "${CXX:-c++}" -std=c++20 examples/vector_add.cpp $flags -o "$temp_dir/vector_add"
    "$temp_dir/vector_add" 1000

    print_heading "The .deb packages, installed under another root"
    architecture=$(dpkg --print-architecture)
    set -- "$temp_dir"/libclx-dev_*_all.deb "$temp_dir"/clx-tools_*_"$architecture".deb
    run_quietly apt-get install --simulate "$@"
    mkdir -p "$temp_dir/deb/var/lib/dpkg"
    run_quietly dpkg "--root=$temp_dir/deb" --log=/dev/null --force-depends --force-not-root --force-bad-path \
        --install "$@"
    test_installed "$temp_dir/deb-consumer" "$temp_dir/deb/usr"
    test_tools "$temp_dir/deb/usr/bin"

    print_heading "The tools, installed and then moved to a path with a space"
    run_quietly cmake --install "$build_root/default" --component tools --prefix "$temp_dir/prefix"
    mv "$temp_dir/prefix" "$temp_dir/moved prefix"
    test_tools "$temp_dir/moved prefix/bin"
}

# run_check [PART...]: continues after a part that fails.
run_check() {
    local part start status failed='' summary=''
    # shellcheck disable=SC2086
    (($# > 0)) || set -- $ci_parts
    for part in "$@"; do
        declare -F "check_$part" >/dev/null ||
            exit_with_error "unknown part '$part'; the parts are: $ci_parts $release_parts"
    done
    require_toolchain doctest
    require_packages pocl-opencl-icd
    export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd
    unset CLX_DEVICE
    for part in "$@"; do
        print_heading "$part"
        start=$SECONDS
        # Under `if` or `||`, bash would ignore `set -e` in the whole function.
        set +e
        (
            set -e
            "check_$part"
        )
        status=$?
        set -e
        if ((status == 0)); then status=passed; else status=FAILED failed+=" $part"; fi
        summary+=$(printf '%-12s %s %5d s' "$part" "$status" $((SECONDS - start)))$'\n'
    done
    printf '\n%s' "$summary"
    [[ -z $failed ]] || exit_with_error "failed:$failed"
}
