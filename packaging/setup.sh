# Sourced by packaging/run, tests/run and .ci/run, from the top of the source tree.

# Those that the Debian package depends on, and the other downloads bring.
bundled_fonts=(/usr/share/fonts/opentype/inter/Inter-{Regular,Italic,SemiBold,Bold}.otf
    /usr/share/fonts/truetype/jetbrains-mono/JetBrainsMono-{Regular,Bold}.ttf)

update_package_lists() {
    if [ "$(id -u)" = 0 ]; then apt-get update -qq; else sudo apt-get update -qq; fi
}

# Installs the missing packages of the given groups of packaging/dependencies.txt.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian; see packaging/dependencies.txt for what must be installed." >&2
        return
    fi
    local group package missing=() as_root=()
    for group in "$@"; do
        for package in $(sed -n "s/^$group //p" packaging/dependencies.txt); do
            [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
                missing+=("$package")
        done
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    echo "Installing: ${missing[*]}" >&2
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    if ! { update_package_lists &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${missing[@]}"; } >&2; then
        echo "Cannot install them. Have an administrator run this, then try again:" >&2
        echo "  apt-get install ${missing[*]}" >&2
        return 1
    fi
}

# Builds the given targets, or everything, into build/.
build() {
    [ -f build/build.ninja ] || cmake --preset release >&2
    cmake --build --preset release --parallel "$(nproc)" ${1:+--target "$@"} >&2
}
