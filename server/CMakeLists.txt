pkg_check_modules(SERVER_LIBRARIES REQUIRED IMPORTED_TARGET
                  cglm expat gnutls inih jansson libarchive libjpeg libmd libmicrohttpd libopenjp2 libpng
                  libsodium libuv ode sqlite3 zlib)
pkg_check_modules(LIBPQ REQUIRED libpq) # only its headers: see db/libpq.h
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")

file(GLOB db_sources CONFIGURE_DEPENDS db/*.c)
list(TRANSFORM LIBPQ_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE libpq_options)
set_source_files_properties(${db_sources} PROPERTIES COMPILE_OPTIONS "${libpq_options}")

find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB web_files CONFIGURE_DEPENDS admin/web/*.css admin/web/*.html admin/web/*.js admin/web/*.svg)
add_custom_command(
  OUTPUT web_files.c
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tools/embed_files.py web_files.c ${web_files}
  DEPENDS ${PROJECT_SOURCE_DIR}/tools/embed_files.py ${web_files}
  COMMENT "Embedding the web page"
  VERBATIM)

add_library(skerry_server STATIC ${sources} web_files.c)
# Every new server draws its map, which unoptimised would slow each test that starts one.
set_source_files_properties(picture/canvas.c picture/tile.c PROPERTIES COMPILE_OPTIONS -O2)
target_include_directories(skerry_server PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                                ${PROJECT_BINARY_DIR}/generated/server)
target_compile_definitions(skerry_server PUBLIC SKERRY_VERSION="${PROJECT_VERSION}")
target_compile_options(skerry_server PRIVATE $<$<BOOL:${SKERRY_FUZZ}>:-fsanitize=fuzzer-no-link>)
target_link_libraries(skerry_server PUBLIC lludp skerry_content
                      PkgConfig::SERVER_LIBRARIES Threads::Threads ${CSV_LIBRARY} ${CMAKE_DL_LIBS})

add_executable(skerry cli/main.c)
target_link_libraries(skerry PRIVATE skerry_server)
