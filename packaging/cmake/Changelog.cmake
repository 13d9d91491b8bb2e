# Run by cpack before it packs. Debian wants a changelog that names the maintainer.
set(changelog "${CPACK_TEMPORARY_DIRECTORY}/usr/share/doc/weir/changelog")
configure_file("${CMAKE_CURRENT_LIST_DIR}/../linux/changelog.in" "${changelog}")
execute_process(COMMAND gzip -9n "${changelog}" COMMAND_ERROR_IS_FATAL ANY)
