# Installs missing packages, from Debian or Ubuntu and from conda-forge.

conda_root=${CLX_CONDA_DIR:-$build_root/conda}
[[ $conda_root == /* ]] || conda_root=$PWD/$conda_root

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

run_apt() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 "$@")
    if ((EUID == 0)); then "${command[@]}"; else sudo "${command[@]}"; fi
}

# An unreachable third-party source fails the update, but need not stop the installation.
update_package_lists() { run_apt update || true; }

# require_packages PACKAGE...: installs those that are missing. Without dpkg it only lists them.
require_packages() {
    if ! has_command dpkg-query; then
        print_heading "This needs your system's equivalents of these Debian packages: $*"
        return
    fi
    local package missing=()
    for package in "$@"; do is_installed "$package" || missing+=("$package"); done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || has_command sudo ||
        exit_with_error "please run this as root, then try again: apt-get install ${missing[*]}"
    print_heading "Installing with apt-get: ${missing[*]}"
    update_package_lists
    run_quietly run_apt install --yes --no-install-recommends "${missing[@]}"
}

# require_environment NAME PACKAGE...: creates $conda_root/NAME from conda-forge, unless it exists.
require_environment() {
    local prefix=$conda_root/$1
    shift
    [[ ! -d $prefix/conda-meta ]] || return 0
    has_command micromamba || exit_with_error "this needs micromamba, to install from conda-forge: $*"
    print_heading "Installing from conda-forge into $prefix: $*"
    run_quietly micromamba create --yes --prefix "$prefix" --override-channels -c conda-forge "$@"
}

has_driver() {
    [[ $OSTYPE != linux* || -n ${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-} ]] ||
        compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null
}

# require_toolchain [doctest]: a compiler, CMake, OpenCL and a driver. CMake searches for the libraries, so
# that those in CMAKE_PREFIX_PATH are found too.
require_toolchain() (
    local compiler=${CXX:-c++} output missing
    has_command "${compiler%% *}" || require_packages g++
    has_command cmake || exit_with_error "clx needs CMake 4.4 or later, and there is no 'cmake' on PATH"
    has_command ninja || has_command make || require_packages ninja-build
    create_temporary_directory
    if has_command ninja; then export CMAKE_GENERATOR=Ninja; fi
    output=$(cmake -S scripts/find_missing -B "$temp_dir" "-DDOCTEST=${1:-}") || exit
    missing=$(sed -n 's/^-- missing: //p' <<<"$output")
    has_driver || missing+=' pocl-opencl-icd'
    [[ -n $missing ]] || return 0
    has_command apt-get || cat >&2 <<'END'
clx needs the OpenCL headers, an ICD loader and a driver; its tests need doctest.
  Fedora   dnf install opencl-headers ocl-icd-devel pocl doctest-devel
  Arch     pacman -S opencl-headers ocl-icd pocl doctest
  macOS    brew install doctest
END
    # shellcheck disable=SC2086
    require_packages $missing
)

# Prints the flag that gives Clang the default GCC's C++ library, since the distribution's may be older than GCC 13's.
print_libstdcxx_flag() { echo "--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")"; }
