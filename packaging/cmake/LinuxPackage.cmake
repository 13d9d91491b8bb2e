# What is installed on Linux alone, and the Debian package.
set(linux "${PROJECT_SOURCE_DIR}/packaging/linux")
set(made "${PROJECT_BINARY_DIR}/share")

install(FILES "${linux}/weir.desktop" DESTINATION "${share}/applications")
install(FILES "${linux}/io.weir.Weir.metainfo.xml" DESTINATION "${share}/metainfo")
install(FILES resources/icons/weir.svg DESTINATION "${share}/icons/hicolor/scalable/apps")
install(FILES "${linux}/weir.service" DESTINATION lib/systemd/system)
install(FILES "${linux}/copyright" DESTINATION "${manual}")

foreach(library IN ITEMS libcli11-dev libexpected-dev libtomlplusplus-dev libvalijson-dev rapidjson-dev)
    install(FILES /usr/share/doc/${library}/copyright RENAME ${library}
        DESTINATION "${manual}/notices" OPTIONAL)
endforeach()

foreach(program IN ITEMS weir weirctl)
    add_custom_command(OUTPUT "${made}/${program}.1.gz" DEPENDS ${program} VERBATIM
        COMMAND ${program} --man-page > "${made}/${program}.1"
        COMMAND gzip -9nf "${made}/${program}.1")
    install(FILES "${made}/${program}.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
    install(FILES "${linux}/completion.bash" RENAME ${program}
        DESTINATION "${share}/bash-completion/completions")
    install(FILES "${linux}/completion.fish" RENAME ${program}.fish
        DESTINATION "${share}/fish/vendor_completions.d")
endforeach()
install(FILES "${linux}/completion.zsh" RENAME _weir DESTINATION "${share}/zsh/vendor-completions")

add_custom_target(manuals ALL DEPENDS "${made}/weir.1.gz" "${made}/weirctl.1.gz")

find_program(DPKG_QUERY dpkg-query)
if(NOT DPKG_QUERY)
    return()
endif()

# dpkg-shlibdeps sees only what is linked. Qt loads these at run time, so ask dpkg who has them.
set(loaded ca-certificates fonts-inter fonts-jetbrains-mono)
foreach(name IN ITEMS qt6/*/libqxcb.so qt6/*/libqoffscreen.so qt6/*/libqopensslbackend.so
        libssl.so.3)
    execute_process(COMMAND "${DPKG_QUERY}" --search "/usr/lib/*/${name}"
        OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" owner "${owner}")
    list(APPEND loaded ${owner})
endforeach()
list(REMOVE_DUPLICATES loaded)
list(JOIN loaded ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME weir)
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/Maintainer.cmake")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/Changelog.cmake")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "operations console for Azure Service Bus and RabbitMQ")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Weir lets only changed records through, runs consumers in transactions, and
replays dead letters without losing or doubling one. It has a window, a command
line, a simulator, and a sandbox bus for trials.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gnome-keyring | kwalletmanager, qt6-wayland")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
include(CPack)
