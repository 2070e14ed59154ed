pkg_check_modules(LOAD_LIBRARIES REQUIRED IMPORTED_TARGET libcurl libmd)

file(GLOB sources CONFIGURE_DEPENDS load/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")

add_library(skerry_load STATIC ${sources})
target_include_directories(skerry_load PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(skerry_load PUBLIC lludp PkgConfig::LOAD_LIBRARIES)

add_executable(skerry-load load/main.c)
target_link_libraries(skerry-load PRIVATE skerry_load)
