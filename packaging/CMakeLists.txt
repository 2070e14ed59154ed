# What is installed where, and the Debian packages. Each component is one package: `server`,
# `library` and `headers`. Files that depend on the prefix are written by install.cmake, so that one
# build serves any prefix.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(SKERRY_MAINTAINER "The Skerry contributors <skerry@maintainers.invalid>" CACHE STRING
    "Who answers for the Debian packages")

get_target_property(soversion lludp_shared SOVERSION)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lludp)
set(doc_dir ${CMAKE_INSTALL_DATADIR}/doc)
configure_file(install.cmake install.cmake @ONLY)

function(when_installing component call)
  install(CODE "include(\"${CMAKE_CURRENT_BINARY_DIR}/install.cmake\")\n${call}"
          COMPONENT ${component})
endfunction()

function(add_package component name)
  string(TOUPPER ${component} upper)
  set(CPACK_DEBIAN_${upper}_PACKAGE_NAME ${name} PARENT_SCOPE)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright DESTINATION ${doc_dir}/${name}
          COMPONENT ${component})
  when_installing(${component} "install_changelog(${name})")
endfunction()

# All that `cmake --install` needs.
add_custom_target(installable)
add_dependencies(installable lludp lludp_shared)

add_package(library liblludp${soversion})
add_package(headers liblludp-dev)
set_target_properties(lludp_usage PROPERTIES EXPORT_NAME headers)
install(TARGETS lludp lludp_shared lludp_usage EXPORT lludp
        LIBRARY COMPONENT library NAMELINK_COMPONENT headers
        ARCHIVE COMPONENT headers
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ ${generated}/include/ TYPE INCLUDE
        COMPONENT headers)
install(EXPORT lludp NAMESPACE lludp:: FILE lludp-targets.cmake DESTINATION ${package_dir}
        COMPONENT headers)
write_basic_package_version_file(lludp-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES lludp-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/lludp-config-version.cmake
        DESTINATION ${package_dir} COMPONENT headers)
when_installing(headers "install_pkg_config()")
install(FILES ${PROJECT_SOURCE_DIR}/docs/embedding.md ${PROJECT_SOURCE_DIR}/docs/protocol.md
              ${generated}/messages.md
        DESTINATION ${doc_dir}/liblludp-dev COMPONENT headers)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION ${doc_dir}/liblludp-dev
        COMPONENT headers)

if(SKERRY_SERVER)
  add_dependencies(installable skerry)
  add_package(server skerry)
  install(TARGETS skerry COMPONENT server)
  install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${doc_dir}/skerry COMPONENT server)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${doc_dir}/skerry COMPONENT server)
  when_installing(server "install_service()")
  when_installing(server "install_manuals(\"$<TARGET_FILE:skerry>\")")
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "${SKERRY_MAINTAINER}")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION net)
# libpq is loaded at run time, so it is not among the libraries that dpkg-shlibdeps finds.
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS "adduser, libpq5")
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "virtual-world server for Second Life viewers
Skerry hosts regions for viewers such as Firestorm, from one binary and one
data folder. It imports OpenSimulator's region and inventory archives.")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
file(CONFIGURE OUTPUT shlibs
     CONTENT "liblludp ${soversion} liblludp${soversion} (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/shlibs
                                               ${CMAKE_CURRENT_SOURCE_DIR}/debian/triggers)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "simulator's side of the Second Life protocol
liblludp is the viewer-facing half of a region simulator: circuits, messages,
throttles and the streaming of a scene. This is the shared library.")

set(CPACK_DEBIAN_HEADERS_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_HEADERS_PACKAGE_SHLIBDEPS OFF)
set(CPACK_DEBIAN_HEADERS_PACKAGE_DEPENDS
    "liblludp${soversion} (= ${PROJECT_VERSION}), libexpat1-dev")
set(CPACK_DEBIAN_HEADERS_DESCRIPTION "simulator's side of the Second Life protocol (development)
liblludp is the viewer-facing half of a region simulator. These are its
headers, static library, guide, message reference and example.")

include(CPack)
