# The parts of ./dev check that need the toolchain of another architecture, system or Debian release.

source scripts/roots.sh

# The packages that CTest and PoCL need inside a root.
root_tools=(cmake dash coreutils ocl-icd-opencl-dev)

# test_in_root ROOT BUILD LABEL_REGEX: excludes the tests that run this system's CMake, MPI or CLBlast.
test_in_root() {
    local excluded='^(heat_mpi|clblast_interop|vector_add needs|device_info --json|CLX_|clx-check:|launch_cost)'
    # CTest runs a script with this system's path of CMake after the tests.
    local cmake_link
    cmake_link=$roots/$1$(sed -n 's/^CMAKE_COMMAND:INTERNAL=//p' "$build_root/$2/CMakeCache.txt")
    mkdir -p "${cmake_link%/*}"
    [[ -e $cmake_link || -L $cmake_link ]] || ln -s /usr/bin/cmake "$cmake_link"
    run_in_root "$1" ctest --test-dir "$build_root/$2" --parallel "$jobs" --output-on-failure --no-tests=error \
        -L "^($3)\$" -E "$excluded" | filter_passed_tests
}

check_mesa25() {
    unpack_root trixie trixie amd64 "${root_tools[@]}" mesa-opencl-icd
    # The build may need a newer C++ library than the root has.
    cp "$("${CXX:-c++}" -print-file-name=libstdc++.so.6)" "$roots/trixie/usr/lib/x86_64-linux-gnu/"
    build_default
    OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe test_in_root trixie default "$driver_labels"
}

check_i386() {
    require_packages clang-22
    unpack_root i386 trixie i386 "${root_tools[@]}" libstdc++-14-dev doctest-dev pocl-opencl-icd
    configure_strict i386 -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_COMPILER_TARGET=i686-linux-gnu \
        -DCMAKE_SYSTEM_NAME=Linux "-DCMAKE_SYSROOT=$roots/i386" -DCMAKE_SKIP_RPATH=ON \
        -DCMAKE_DISABLE_FIND_PACKAGE_CLBlast=ON
    build_targets i386
    OCL_ICD_VENDORS=pocl.icd test_in_root i386 i386 'suite|example'
}

check_wine() {
    local directory=$build_root/wine
    require_packages opencl-c-headers doctest-dev wine wine64
    require_environment mingw gxx_win-64
    # The cross compiler must find these two directories, and no other in /usr/include.
    mkdir -p "$directory/include" "$directory/prefix"
    ln -sfn /usr/include/{CL,doctest} "$directory/include"

    # The fake driver replaces Wine's OpenCL.dll. Wine installs no add-ons and no desktop entries.
    export WINEPREFIX=$directory/prefix WINEDEBUG=-all WINEDLLOVERRIDES='opencl=n;mscoree,mshtml,winemenubuilder.exe='
    # clx::dynamic, because there is no import library for OpenCL.dll.
    configure_strict wine -DCMAKE_SYSTEM_NAME=Windows "-DCMAKE_CXX_COMPILER=$conda_root/mingw/bin/x86_64-w64-mingw32-g++" \
        -DCMAKE_CROSSCOMPILING_EMULATOR=wine -DCMAKE_CXX_STANDARD_LIBRARIES=-static -DCLX_USE_DYNAMIC=ON \
        "-DOpenCL_INCLUDE_DIR=$directory/include" "-DCLX_DOCTEST_INCLUDE_DIR=$directory/include" \
        -DCMAKE_DISABLE_FIND_PACKAGE_CLBlast=ON
    build_targets wine

    # One server for all tests, stopped afterwards. Its services would keep a test's output open.
    wineserver --persistent
    trap 'wineserver --kill' EXIT
    wine wineboot --init &>"$directory/wineboot.log"
    run_labelled_tests wine suite -LE '^clx_(check_)?tests$'
}

# Compiles the algorithms' portable kernels for AMD's and Intel's GPUs, and runs none of them.
check_spills() {
    # Debian 12's compiler is older than Battlemage.
    unpack_root gpus sid amd64 bash coreutils findutils mawk clang-21 rocm-device-libs-21 intel-ocloc libigc2 libigdfcl2
    configure_strict spills
    build_targets spills clx_portable_programs
    printf '%s\0' "$build_root"/spills/tests/fake_driver/portable/*.cl |
        run_in_root gpus xargs -0 -n 1 -P "$jobs" bash scripts/gpu-figures.sh | sort |
        awk -v max_spilled=256 -v min_occupancy=2 '
            BEGIN {
                format = "%-28s %-18s %-8s %8s %10s %8s %8s%s\n"
                printf format, "program", "kernel", "GPU", "spilled", "occupancy", "local", "private", ""
            }
            {
                is_failure = $4 > max_spilled || $5 < min_occupancy
                failure_count += is_failure
                printf format, $1, $2, $3, $4, $5, $6, $7, is_failure ? "  <--" : ""
            }
            END {
                printf "\n%d of %d spill over %d bytes or have an occupancy under %d\n", failure_count, NR,
                    max_spilled, min_occupancy
                exit (failure_count > 0 || NR == 0)
            }'
}
