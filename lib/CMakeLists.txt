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
             ${generated}/include/unserved_messages.h
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tools/generate
          ${PROJECT_SOURCE_DIR}/protocol ${generated}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
  DEPENDS ${generator_inputs}
  COMMENT "Generating the messages from protocol/"
  VERBATIM)
add_custom_target(lludp_generated DEPENDS ${generated}/stamp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# The library's own tests link these objects, and so reach its internals.
add_library(lludp_objects OBJECT ${sources} ${generated_sources})
set_target_properties(lludp_objects PROPERTIES C_VISIBILITY_PRESET hidden
                                               POSITION_INDEPENDENT_CODE ON)
target_compile_options(lludp_objects PRIVATE -fno-semantic-interposition
                       $<$<BOOL:${SKERRY_FUZZ}>:-fsanitize=fuzzer-no-link>)

add_library(lludp_usage INTERFACE)
target_include_directories(lludp_usage INTERFACE ${PROJECT_SOURCE_DIR}/include ${generated}/include)
add_dependencies(lludp_usage lludp_generated)
target_link_libraries(lludp_usage INTERFACE EXPAT::EXPAT Threads::Threads m)

target_include_directories(lludp_objects PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${generated}/lib)
target_link_libraries(lludp_objects PUBLIC lludp_usage)

# An archive ignores visibility, so the objects are merged and their internal names made local:
# they can then neither be called by an embedder nor clash with its own.
add_custom_command(
  OUTPUT lludp.o
  COMMAND ${CMAKE_LINKER} -r -o lludp.o $<TARGET_OBJECTS:lludp_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden lludp.o
  DEPENDS lludp_objects $<TARGET_OBJECTS:lludp_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(lludp STATIC ${CMAKE_CURRENT_BINARY_DIR}/lludp.o)
set_target_properties(lludp PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(lludp PUBLIC lludp_usage)
