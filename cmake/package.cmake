# Installing, and the Debian package.
include(CMakePackageConfigHelpers)
set(config_folder "${CMAKE_INSTALL_LIBDIR}/cmake/spbench")

# Libraries outside the system's folders, as under conda, must still be found after installing.
set_target_properties(spbench PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS spbench COMPONENT program)
install(DIRECTORY data/ DESTINATION "${CMAKE_INSTALL_DATADIR}/spbench" COMPONENT program)
install(FILES README.md CHANGELOG.md CITATION.cff CONTRIBUTING.md LICENSE TYPE DOC COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)

# The program writes these from its own options.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_command(
    OUTPUT spbench.1 spbench.bash spbench.zsh spbench.fish
    COMMAND spbench doc man -o spbench.1
    COMMAND spbench doc bash-completion -o spbench.bash
    COMMAND spbench doc zsh-completion -o spbench.zsh
    COMMAND spbench doc fish-completion -o spbench.fish
    DEPENDS spbench)
  add_custom_target(program ALL DEPENDS spbench.1 spbench.bash)
  install(FILES "${PROJECT_BINARY_DIR}/spbench.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1"
          COMPONENT program)
  install(FILES "${PROJECT_BINARY_DIR}/spbench.bash" RENAME spbench COMPONENT program
          DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
  install(FILES "${PROJECT_BINARY_DIR}/spbench.zsh" RENAME _spbench COMPONENT program
          DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
  install(FILES "${PROJECT_BINARY_DIR}/spbench.fish" COMPONENT program
          DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
else()
  add_custom_target(program DEPENDS spbench)
endif()

install(TARGETS spbench_library EXPORT spbench-targets COMPONENT library)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT library)
install(EXPORT spbench-targets NAMESPACE spbench:: DESTINATION "${config_folder}" COMPONENT library)
write_basic_package_version_file(spbench-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/spbench-config.cmake cmake/dependencies.cmake
              "${PROJECT_BINARY_DIR}/spbench-config-version.cmake"
        DESTINATION "${config_folder}" COMPONENT library)

# The package holds the program alone, so that it needs no -dev packages.
set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};spbench;program;/")
set(CPACK_PACKAGE_CONTACT "The spbench project")
set(CPACK_PACKAGE_DESCRIPTION
    "Times sparse kernels and tensor decompositions beside your own kernel and
beside other libraries, and checks every result.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ | clang")  # Kernels are compiled when they run.
# For the decompositions and gcn, and for the variant eigen, which is compiled when it runs.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libopenblas0-pthread, libeigen3-dev")
include(CPack)
