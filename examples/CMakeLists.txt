# Builds on its own against an installed liblludp:  cmake -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(lobby LANGUAGES C)

if(NOT TARGET lludp::shared)
  find_package(lludp 0.1 REQUIRED)
endif()

add_executable(lobby lobby.c)
target_link_libraries(lobby PRIVATE lludp::shared)
