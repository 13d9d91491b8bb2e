# weir_layer(NAME [USES layer...] [PUBLIC library...] [PRIVATE library...])
#
# Makes the library weir_NAME from the folder NAME. A layer may use only layers declared before
# it, and may include only from those, so dependencies run one way.
function(weir_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PUBLIC;PRIVATE")
    file(GLOB sources CONFIGURE_DEPENDS "${name}/*.cpp" "${name}/*.h")
    add_library(weir_${name} STATIC ${sources})
    target_include_directories(weir_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
    target_link_libraries(weir_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})

    set(reachable ${name})
    foreach(layer IN LISTS arg_USES)
        get_target_property(below weir_${layer} WEIR_REACHABLE)
        list(APPEND reachable ${below})
        target_link_libraries(weir_${name} PUBLIC weir_${layer})
    endforeach()
    list(REMOVE_DUPLICATES reachable)
    set_target_properties(weir_${name} PROPERTIES WEIR_REACHABLE "${reachable}")

    foreach(source IN LISTS sources)
        file(STRINGS "${source}" includes REGEX "^#include \"(core|ui|app)/")
        foreach(line IN LISTS includes)
            if(NOT line MATCHES "\"(core|ui)/([a-z]+)/" OR NOT CMAKE_MATCH_2 IN_LIST reachable)
                message(SEND_ERROR "${source}: the layer '${name}' may not have ${line}")
            endif()
        endforeach()
    endforeach()
endfunction()
