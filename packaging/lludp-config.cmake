# find_package(lludp) gives the targets lludp::shared and lludp::static.
include(CMakeFindDependencyMacro)
find_dependency(EXPAT)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/lludp-targets.cmake)
