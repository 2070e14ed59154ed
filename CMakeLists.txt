cmake_minimum_required(VERSION 3.21)
project(skerry VERSION 0.1.0 LANGUAGES C)

option(SKERRY_SERVER "Build the server as well as liblludp" ${PROJECT_IS_TOP_LEVEL})
option(SKERRY_TESTS "Build the tests and the load client" OFF)
option(SKERRY_FUZZ "Build the libFuzzer targets (clang only)" OFF)
option(SKERRY_WERROR "Treat warnings as errors" OFF)
set(SKERRY_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wvla -fno-math-errno -fstack-protector-strong)
if(SKERRY_WERROR)
  add_compile_options(-Werror)
endif()
if(SKERRY_SANITIZE)
  add_compile_options(-fsanitize=${SKERRY_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SKERRY_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(lib)
if(SKERRY_SERVER)
  add_subdirectory(server)
endif()
if(SKERRY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
