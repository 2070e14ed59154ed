pkg_check_modules(OPENJPEG REQUIRED IMPORTED_TARGET libopenjp2)

# Every build waits for this program, so it is always optimised and never sanitized. Fused
# multiplication would make its pictures differ between processors.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(make_content ${sources})
target_compile_options(make_content PRIVATE -O2 -ffp-contract=off -fno-sanitize=all)
target_link_options(make_content PRIVATE -fno-sanitize=all)
target_link_libraries(make_content PRIVATE PkgConfig::OPENJPEG m)

add_custom_command(
  OUTPUT built_in.c
  COMMAND make_content built_in.c
  DEPENDS make_content
  COMMENT "Making the built-in textures, wearables and skies"
  VERBATIM)
add_library(skerry_content STATIC built_in.c)
target_include_directories(skerry_content PRIVATE ${PROJECT_SOURCE_DIR}/include
                                                  ${PROJECT_SOURCE_DIR}/server)
