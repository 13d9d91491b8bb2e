# What `cmake --install` installs.
include(GNUInstallDirs)
set(share "${CMAKE_INSTALL_DATADIR}")
set(manual "${share}/doc/weir")
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

install(TARGETS weir weirctl)
install(DIRECTORY packaging/monitoring DESTINATION "${share}/weir")
install(FILES README.md DESTINATION "${manual}")
install(DIRECTORY docs DESTINATION "${manual}" PATTERN make-pictures EXCLUDE)
install(DIRECTORY resources/demo resources/schemas DESTINATION "${manual}/resources")
install(FILES resources/built-in.toml DESTINATION "${manual}/resources")

if(WIN32)
    install(FILES packaging/installer/completion.ps1 DESTINATION "${share}/weir")
else()
    include("${CMAKE_CURRENT_LIST_DIR}/LinuxPackage.cmake")
endif()
