# Each fuzz_NAME.c is one libFuzzer program, with NAME.dict as its dictionary if there is one. The
# target run_fuzz_NAME runs it, and `fuzz` runs them all. Corpora and findings stay in this build
# folder. A NAME that starts with server_ is linked with the server.
if(NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "SKERRY_FUZZ needs clang; configure a new build folder with CC=clang")
endif()

set(SKERRY_FUZZ_SECONDS 20 CACHE STRING "How long each libFuzzer target runs")
set(SKERRY_FUZZ_SEED 0 CACHE STRING "Where libFuzzer starts; 0 for a new seed each time")

add_custom_target(fuzz)
file(GLOB programs CONFIGURE_DEPENDS fuzz_*.c)
foreach(program IN LISTS programs)
  get_filename_component(target ${program} NAME_WE)
  set(subject lludp_objects)
  if(target MATCHES "^fuzz_server_")
    if(NOT SKERRY_SERVER)
      continue()
    endif()
    set(subject skerry_server)
  endif()
  add_executable(${target} ${program})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${target} PRIVATE ${subject})

  string(REGEX REPLACE "^fuzz_" "" name ${target})
  file(GLOB dictionary CONFIGURE_DEPENDS ${name}.dict)
  list(TRANSFORM dictionary PREPEND -dict=)
  add_custom_target(run_${target}
    COMMAND ${CMAKE_COMMAND} -E make_directory corpus/${name}
    COMMAND ${target} corpus/${name} ${dictionary} -max_total_time=${SKERRY_FUZZ_SECONDS}
            -seed=${SKERRY_FUZZ_SEED}
            -max_len=8200 -timeout=10 -artifact_prefix=${name}- -verbosity=0 -print_final_stats=1
    VERBATIM)
  add_dependencies(fuzz run_${target})
endforeach()
