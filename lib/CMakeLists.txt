find_package(EXPAT REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(generated ${PROJECT_BINARY_DIR}/generated)
set(generated_sources ${generated}/lib/wire/message_tables.c ${generated}/lib/client/bindings.c)
file(GLOB generator_inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/protocol/*.schema
                                             ${PROJECT_SOURCE_DIR}/tools/generate/*.py)
add_custom_command(
  OUTPUT ${generated}/stamp
  BYPRODUCTS ${generated_sources} ${generated}/include/lludp/messages.h
             ${generated}/lib/wire/message_counts.h ${generated}/messages.md
             ${generated}/server/unserved_messages.h
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tools/generate
          ${PROJECT_SOURCE_DIR}/protocol ${generated}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
  DEPENDS ${generator_inputs}
  COMMENT "Generating the messages from protocol/"
  VERBATIM)
add_custom_target(lludp_generated DEPENDS ${generated}/stamp)

math(EXPR lludp_version_number
     "(${PROJECT_VERSION_MAJOR} * 1000 + ${PROJECT_VERSION_MINOR}) * 1000 + ${PROJECT_VERSION_PATCH}")
configure_file(version.h.in ${generated}/include/lludp/version.h @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# What every program that includes the headers needs. Their inline functions use libm.
add_library(lludp_usage INTERFACE)
target_include_directories(lludp_usage INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<BUILD_INTERFACE:${generated}/include>)
target_link_libraries(lludp_usage INTERFACE m)
add_dependencies(lludp_usage lludp_generated)

# The library's own tests link these objects, and so reach its internals. They are machine code even
# in a project that optimises at link time, or they could not be merged below.
add_library(lludp_objects OBJECT ${sources} ${generated_sources})
set_target_properties(lludp_objects PROPERTIES C_VISIBILITY_PRESET hidden
                      POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(lludp_objects PRIVATE -fno-semantic-interposition -fno-lto
                       $<$<BOOL:${SKERRY_FUZZ}>:-fsanitize=fuzzer-no-link>)
target_include_directories(lludp_objects PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${generated}/lib)
target_link_libraries(lludp_objects PUBLIC lludp_usage EXPAT::EXPAT Threads::Threads)

# An archive ignores visibility, so the objects are merged and their internal names made local:
# they can then neither be called by an embedder nor clash with its own.
add_custom_command(
  OUTPUT lludp.o
  COMMAND ${CMAKE_LINKER} -r -o lludp.o $<TARGET_OBJECTS:lludp_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden lludp.o
  DEPENDS lludp_objects $<TARGET_OBJECTS:lludp_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(lludp STATIC ${CMAKE_CURRENT_BINARY_DIR}/lludp.o)
set_target_properties(lludp PROPERTIES EXPORT_NAME static)

# The soname changes only if compiled programs would break, which tools/public_api.py refuses.
add_library(lludp_shared SHARED $<TARGET_OBJECTS:lludp_objects>)
set_target_properties(lludp_shared PROPERTIES EXPORT_NAME shared VERSION ${PROJECT_VERSION}
                                              SOVERSION 0)

foreach(library lludp lludp_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME lludp LINKER_LANGUAGE C)
  target_link_libraries(${library} PUBLIC lludp_usage PRIVATE EXPAT::EXPAT Threads::Threads)
endforeach()
add_library(lludp::static ALIAS lludp)
add_library(lludp::shared ALIAS lludp_shared)
