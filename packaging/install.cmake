# Runs while installing, when the prefix is known. packaging/CMakeLists.txt fills in the rest.

set(templates "@CMAKE_CURRENT_SOURCE_DIR@")
set(draft "@CMAKE_CURRENT_BINARY_DIR@/draft")
set(version "@PROJECT_VERSION@")
set(maintainer "@SKERRY_MAINTAINER@")
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
get_filename_component(bin_dir "@CMAKE_INSTALL_BINDIR@" ABSOLUTE BASE_DIR "${prefix}")
get_filename_component(lib_dir "@CMAKE_INSTALL_LIBDIR@" ABSOLUTE BASE_DIR "${prefix}")
get_filename_component(include_dir "@CMAKE_INSTALL_INCLUDEDIR@" ABSOLUTE BASE_DIR "${prefix}")
get_filename_component(data_dir "@CMAKE_INSTALL_DATADIR@" ABSOLUTE BASE_DIR "${prefix}")
set(config_file "${prefix}/etc/skerry/skerry.ini")
if(prefix STREQUAL "/usr")
  set(config_file /etc/skerry/skerry.ini)
endif()

# These are macros so that what they install reaches the manifest. A file of the same age would
# count as up to date, so the old one is removed first.
macro(install_draft path)
  get_filename_component(folder "${path}" DIRECTORY)
  get_filename_component(name "${path}" NAME)
  file(REMOVE "$ENV{DESTDIR}${path}")
  file(INSTALL DESTINATION "${folder}" TYPE FILE RENAME "${name}" FILES "${draft}")
  file(REMOVE "${draft}")
endmacro()

macro(install_template template path)
  configure_file("${templates}/${template}" "${draft}" @ONLY)
  install_draft("${path}")
endmacro()

macro(install_output path)
  execute_process(${ARGN} OUTPUT_FILE "${draft}" COMMAND_ERROR_IS_FATAL ANY)
  install_draft("${path}")
endmacro()

macro(install_pkg_config)
  install_template(lludp.pc.in "${lib_dir}/pkgconfig/lludp.pc")
endmacro()

macro(install_changelog package)
  set(package ${package})
  string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
  configure_file("${templates}/debian/changelog.in" "${draft}.text" @ONLY)
  install_output("${data_dir}/doc/${package}/changelog.gz" COMMAND gzip -9nc "${draft}.text")
  file(REMOVE "${draft}.text")
endmacro()

macro(install_service)
  install_template(skerry.service.in "${prefix}/lib/systemd/system/skerry.service")
  if(EXISTS "$ENV{DESTDIR}${config_file}")
    message(STATUS "Keeping: $ENV{DESTDIR}${config_file}")
  else()
    install_output("${config_file}" COMMAND sed "s|^#data =$|data = /var/lib/skerry|"
                                                "@PROJECT_SOURCE_DIR@/skerry.ini")
  endif()
endmacro()

macro(install_manuals skerry)
  install_output("${data_dir}/man/man1/skerry.1.gz" COMMAND "${skerry}" manual COMMAND gzip -9n)
  install_output("${data_dir}/bash-completion/completions/skerry"
                 COMMAND "${skerry}" completion bash)
  install_output("${data_dir}/fish/vendor_completions.d/skerry.fish"
                 COMMAND "${skerry}" completion fish)
  # Debian's zsh looks for packages' completions in a folder of its own.
  set(zsh_folder site-functions)
  if(prefix STREQUAL "/usr" AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
  endif()
  install_output("${data_dir}/zsh/${zsh_folder}/_skerry" COMMAND "${skerry}" completion zsh)
endmacro()
