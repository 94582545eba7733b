# The libraries that are linked. The installed spbench-config.cmake includes this file too.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt 8 REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(module hwloc libarchive libcurl libisal libxxhash libzstd)
  pkg_check_modules(${module} REQUIRED IMPORTED_TARGET ${module})
  list(APPEND spbench_pkg_config_targets PkgConfig::${module})
endforeach()
