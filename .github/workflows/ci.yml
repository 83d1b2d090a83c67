name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: gcc:16
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: lukka/get-cmake@latest
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run

  macos:
    # An Intel machine, because Apple's OpenCL has a CPU device only there.
    runs-on: macos-15-intel
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: lukka/get-cmake@latest
      - run: brew install doctest
      - run: ./dev test

  windows:
    runs-on: windows-2022
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: lukka/get-cmake@latest
      - uses: ilammy/msvc-dev-cmd@v1
      - name: Install OpenCL and doctest
        run: vcpkg install opencl doctest --triplet x64-windows
      - name: Configure
        run: >
          cmake --preset default -G Ninja -DCMAKE_CXX_COMPILER=cl
          "-DCMAKE_PREFIX_PATH=$env:VCPKG_INSTALLATION_ROOT/installed/x64-windows"
      - run: cmake --build --preset default
      - name: Run the tests that need no driver, since the machine has none
        # The expected diagnostics of the compile_fail tests are GCC's and Clang's.
        run: ctest --preset default --parallel 4 -L compile -E "^compile_fail:.[a-z]+_"
