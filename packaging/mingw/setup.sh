# Sourced by packaging/windows and packaging/check-windows, from the top of the source tree.

windows_libraries=$(realpath -m "${WEIR_WINDOWS_LIBRARIES:-${XDG_CACHE_HOME:-$HOME/.cache}/weir-windows}")
# Where the DLLs are: ours, the compiler's, and that of its threads.
windows_library_path=("$windows_libraries/windows/bin" /usr/lib/gcc/x86_64-w64-mingw32/12-posix
    /usr/x86_64-w64-mingw32/lib)

# Builds the given targets into build/windows.
build_for_windows() {
    [ -f build/windows/build.ninja ] || cmake --preset windows -DWEIR_LIBRARIES="$windows_libraries" >&2
    cmake --build --preset windows --parallel "$(nproc)" --target "$@" >&2
}

windows_version() {
    sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' build/windows/CMakeCache.txt
}
