pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET cmocka zlib)

set(SKERRY_SHARED ${PROJECT_SOURCE_DIR}/../shared CACHE PATH
    "Folder of reference files; tests that need it are skipped when it is absent")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PRIVATE SKERRY_SHARED="${SKERRY_SHARED}")
set_source_files_properties(server/cli/test_serve_options.c PROPERTIES COMPILE_DEFINITIONS
                            SAMPLE_CONFIG="${PROJECT_SOURCE_DIR}/skerry.ini")
target_link_libraries(test_support PUBLIC lludp_usage PkgConfig::TEST_LIBRARIES)

# Each FOLDER/**/test_NAME.c is one program. The folder's other sources are helpers for them.
function(add_test_folder folder)
  file(GLOB_RECURSE helpers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.c)
  set(programs ${helpers})
  list(FILTER programs INCLUDE REGEX "/test_[^/]*$")
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  set(libraries test_support ${ARGN})
  if(helpers)
    add_library(${folder}_test_helpers STATIC ${helpers})
    target_link_libraries(${folder}_test_helpers PUBLIC ${libraries})
    list(PREPEND libraries ${folder}_test_helpers)
  endif()
  foreach(program IN LISTS programs)
    string(REGEX REPLACE "test_([^/]*)\\.c$" "\\1" name ${program})
    string(REPLACE "/" "_" target test_${name})
    add_executable(${target} ${program})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${target} PRIVATE ${libraries})
    add_test(NAME ${name} COMMAND ${target})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
  endforeach()
endfunction()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME tools/generate
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/tools/test_generate.py)

add_test_folder(lib lludp_objects)
add_test_folder(bench skerry_load)
if(SKERRY_SERVER)
  add_test_folder(server skerry_server)
  target_compile_definitions(server_test_helpers PRIVATE SKERRY_PROGRAM="$<TARGET_FILE:skerry>")
  add_dependencies(server_test_helpers skerry)
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME tools COMMAND Python3::Interpreter -B -m unittest discover --verbose
                            --start-directory ${CMAKE_CURRENT_SOURCE_DIR}/tools)

add_test(NAME packaging COMMAND Python3::Interpreter -B -m unittest discover --verbose
                                --start-directory ${CMAKE_CURRENT_SOURCE_DIR}/packaging)
set_tests_properties(packaging PROPERTIES
                     ENVIRONMENT "SKERRY_BUILD=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER}")

add_test(NAME api COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tools/public_api.py check
                          ${PROJECT_BINARY_DIR})
