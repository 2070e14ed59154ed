# An embedder's project, as docs/embedding.md describes it. tools/test-packaging builds it.
cmake_minimum_required(VERSION 3.21)
project(embedder LANGUAGES C)

# The server finds its libraries through pkg-config, so this hides them all.
set(ENV{PKG_CONFIG_LIBDIR} ${PROJECT_BINARY_DIR})
unset(ENV{PKG_CONFIG_PATH})

include(FetchContent)
FetchContent_Declare(skerry GIT_REPOSITORY ${SKERRY_URL} GIT_TAG ${SKERRY_COMMIT})
FetchContent_MakeAvailable(skerry)

add_executable(lobby ${skerry_SOURCE_DIR}/examples/lobby.c)
set_target_properties(lobby PROPERTIES EXPORT_COMPILE_COMMANDS ON)
target_link_libraries(lobby PRIVATE lludp::static)
