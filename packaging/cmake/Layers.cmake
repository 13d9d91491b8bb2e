function(weir_check_includes allowed without)
    foreach(source IN LISTS ARGN)
        file(STRINGS "${source}" includes REGEX "^#include ")
        foreach(line IN LISTS includes)
            if((without AND line MATCHES "${without}") OR
               (line MATCHES "\"(.+)/[^/]+\"" AND NOT CMAKE_MATCH_1 IN_LIST allowed))
                message(SEND_ERROR "${source} may not have ${line}")
            endif()
        endforeach()
    endforeach()
endfunction()

# weir_library(NAME FOLDERS folder... [PUBLIC library...] [PRIVATE library...] [HIDDEN folder...]
#              [WITHOUT regex] [LIGHTLY_OPTIMISED])
#
# Makes the library weir_NAME. All folders stand in one order, that of these calls and their lists.
# A source may include only from its own folder and those before it, and nothing that matches WITHOUT.
# Later libraries may not include from the HIDDEN folders.
function(weir_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "LIGHTLY_OPTIMISED" "WITHOUT" "FOLDERS;HIDDEN;PUBLIC;PRIVATE")
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME part)
    add_library(weir_${name} STATIC)
    target_include_directories(weir_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
    target_link_libraries(weir_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    target_precompile_headers(weir_${name} REUSE_FROM weir_${part}_headers)
    if(arg_LIGHTLY_OPTIMISED)
        weir_optimise_lightly(weir_${name})
    endif()

    foreach(folder IN LISTS arg_FOLDERS)
        set_property(GLOBAL APPEND PROPERTY WEIR_FOLDERS ${part}/${folder})
        get_property(allowed GLOBAL PROPERTY WEIR_FOLDERS)
        file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp" "${folder}/*.h")
        weir_check_includes("${allowed}" "${arg_WITHOUT}" ${sources})
        weir_keep_for_this_system(sources)
        target_sources(weir_${name} PRIVATE ${sources})
        weir_compile_together(weir_${name} ${folder} ${sources})
    endforeach()
    list(TRANSFORM arg_HIDDEN PREPEND ${part}/)
    list(REMOVE_ITEM allowed ${arg_HIDDEN})
    set_property(GLOBAL PROPERTY WEIR_FOLDERS ${allowed})
endfunction()
