# Unpacks Debian's packages, of any release and for any architecture, into a directory, and runs programs from there.
# It installs nothing, and needs no root privileges.

roots=$build_root/roots

# Prints the URL from which this system's apt downloads Debian's packages.
print_debian_mirror() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' | sed -n 1p
}

# download_packages DIRECTORY RELEASE ARCHITECTURE PACKAGE...: fetches them, and their dependencies,
# into DIRECTORY/archives.
download_packages() {
    local apt_dir=$1 release=$2 architecture=$3 keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    shift 3
    has_command apt-get || exit_with_error "this needs Debian, to fetch packages of its release $release: $*"
    [[ -n $(print_debian_mirror) ]] || update_package_lists
    [[ -n $(print_debian_mirror) ]] ||
        exit_with_error "apt's sources name no mirror of Debian, to fetch from its release $release: $*"

    # apt keeps its own settings, such as a proxy, but sees a system with one source and nothing installed.
    mkdir -p "$apt_dir"/{lists,archives}/partial
    touch "$apt_dir/status"
    echo "deb [arch=$architecture signed-by=$keyring] $(print_debian_mirror) $release main" >"$apt_dir/sources.list"
    local apt=(apt-get -qq -o "Dir::State=$apt_dir" -o "Dir::State::status=$apt_dir/status" -o "Dir::Cache=$apt_dir"
        -o "Dir::Etc::sourcelist=$apt_dir/sources.list" -o Dir::Etc::sourceparts=- -o Dir::Etc::preferencesparts=-
        -o Dir::Etc::preferences=- -o APT::Default-Release= -o "APT::Architecture=$architecture"
        -o "APT::Architectures::=$architecture" -o APT::Sandbox::User=root)
    run_quietly "${apt[@]}" --error-on=any update
    run_quietly "${apt[@]}" --yes --download-only --no-install-recommends install "$@"
}

# unpack_root NAME RELEASE ARCHITECTURE PACKAGE...: creates $roots/NAME, unless it exists with these packages.
unpack_root() {
    local root=$roots/$1 directory package link
    shift
    [[ ! -f $root/unpacked || $(<"$root/unpacked") != "$*" ]] || return 0
    print_heading "Unpacking from Debian $1 for $2 into $root: ${*:3}"
    rm -rf "$root"
    download_packages "$root/apt" "$@"

    for directory in bin sbin lib lib64; do
        mkdir -p "$root/usr/$directory"
        ln -s "usr/$directory" "$root/$directory"
    done
    for package in "$root"/apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink --no-same-owner --directory "$root"
    done
    rm -rf "$root/apt"

    # Outside the root, an absolute symlink would resolve to a file of the host.
    while IFS= read -r link; do
        ln -sfn "$(realpath --canonicalize-missing --no-symlinks "--relative-to=${link%/*}" "$root$(readlink "$link")")" "$link"
    done < <(find "$root" -type l -lname '/*')
    echo "$*" >"$root/unpacked"
}

# run_in_root NAME COMMAND...: runs a command with that directory as its /, and with the checkout and the builds at
# their host paths. The mounts are private to the command. The host must support the root's architecture.
run_in_root() {
    local root=$roots/$1
    shift
    mkdir -p "$root"/{dev,proc,sys,tmp,home} "$root$PWD" "$root$build_root"
    # shellcheck disable=SC2016
    unshare --map-root-user --mount bash -ec '
        for directory in "$PWD" "$1" /dev /proc /sys; do mount --rbind "$directory" "$0$directory"; done
        export HOME=/home TMPDIR=/tmp LC_ALL=C
        unset XDG_CACHE_HOME
        exec unshare "--root=$0" "--wd=$PWD" "${@:2}"' "$root" "$build_root" "$@"
}
