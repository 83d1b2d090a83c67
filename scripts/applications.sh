# ./dev check applications: other projects' programs, from Debian's packages, under clx-check and clx-trace.

check_applications() {
    local options=()
    require_packages python3-pyopencl python3-mako python3-opencv python3-gpyfft ffmpeg
    if [[ ${CLX_ALL_APPLICATIONS:-0} == 1 ]]; then
        require_packages darktable libclblast-dev piglit
        options=(--all)
    fi
    build_default clx_tools
    # Only Debian's interpreter has Debian's modules.
    /usr/bin/python3 tests/applications/driver.py "$build_root/default/tools" "$build_root/applications" "${options[@]}"
}
