# Read by cpack. The package's maintainer is WEIR_MAINTAINER, or else whoever builds it.
set(CPACK_PACKAGE_CONTACT "$ENV{WEIR_MAINTAINER}")
if(NOT CPACK_PACKAGE_CONTACT)
    execute_process(COMMAND id -un OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
    cmake_host_system_information(RESULT host QUERY HOSTNAME)
    set(CPACK_PACKAGE_CONTACT "${user} <${user}@${host}>")
elseif(NOT CPACK_PACKAGE_CONTACT MATCHES "^[^<>]+ <[^<> ]+@[^<> ]+>$")
    message(FATAL_ERROR "WEIR_MAINTAINER must have the form: Name <address@host>")
endif()
