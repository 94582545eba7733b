# The libraries that are linked. The installed spbench-config.cmake includes this file too.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt 8 REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(module hwloc libarchive libcurl libisal libxxhash libzstd)
  pkg_check_modules(${module} REQUIRED IMPORTED_TARGET ${module})
  list(APPEND spbench_pkg_config_targets PkgConfig::${module})
endforeach()

# SuiteSparse 5 has no file for CMake or pkg-config.
find_path(SUITESPARSE_HEADERS amd.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(AMD_LIBRARY amd REQUIRED)
find_library(CXSPARSE_LIBRARY cxsparse REQUIRED)
if(NOT TARGET spbench::suitesparse)
  add_library(spbench::suitesparse INTERFACE IMPORTED)
  target_include_directories(spbench::suitesparse INTERFACE "${SUITESPARSE_HEADERS}")
  target_link_libraries(spbench::suitesparse INTERFACE "${AMD_LIBRARY}" "${CXSPARSE_LIBRARY}")
endif()
