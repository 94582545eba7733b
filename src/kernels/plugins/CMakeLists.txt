# A module for each library that is found. The program loads them from lib/spbench.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

find_path(GRAPHBLAS_HEADERS GraphBLAS.h PATH_SUFFIXES suitesparse)
find_library(GRAPHBLAS_LIBRARY graphblas)
add_module(graphblas graphblas.cpp NEEDS GRAPHBLAS_HEADERS GRAPHBLAS_LIBRARY COMPONENT program
           HEADERS "${GRAPHBLAS_HEADERS}" LIBRARIES "${GRAPHBLAS_LIBRARY}" OpenMP::OpenMP_CXX)

find_path(RSB_HEADERS rsb.h)
find_library(RSB_LIBRARY rsb)
add_module(librsb librsb.cpp NEEDS RSB_HEADERS RSB_LIBRARY COMPONENT program
           HEADERS "${RSB_HEADERS}" LIBRARIES "${RSB_LIBRARY}" OpenMP::OpenMP_CXX)

# The first hint is where scripts/add_mkl.sh puts it. PyPI's library has only its numbered name.
set(mkl_hints "${PROJECT_SOURCE_DIR}/build-mkl" ENV MKLROOT ENV CONDA_PREFIX ENV VIRTUAL_ENV)
find_path(MKL_HEADERS mkl_spblas.h HINTS ${mkl_hints} PATH_SUFFIXES include include/mkl mkl)
find_library(MKL_LIBRARY NAMES mkl_rt libmkl_rt.so.3 libmkl_rt.so.2 NAMES_PER_DIR
             HINTS ${mkl_hints} PATH_SUFFIXES lib lib/intel64)
if(MKL_HEADERS)
  file(STRINGS "${MKL_HEADERS}/mkl_spblas.h" mkl_has_64_bit_calls REGEX mkl_sparse_optimize_64)
  if(NOT mkl_has_64_bit_calls)
    message(WARNING "The MKL in ${MKL_HEADERS} is too old: it lacks the _64 sparse functions")
    unset(MKL_HEADERS CACHE)
    unset(MKL_LIBRARY CACHE)
  endif()
endif()
add_module(mkl mkl.cpp NEEDS MKL_HEADERS MKL_LIBRARY COMPONENT mkl
           HEADERS "${MKL_HEADERS}" LIBRARIES "${MKL_LIBRARY}" OpenMP::OpenMP_CXX)
if(TARGET mkl_module)
  # A folder inside the source tree is otherwise left out of the installed search path.
  get_filename_component(mkl_folder "${MKL_LIBRARY}" DIRECTORY)
  set_property(TARGET mkl_module PROPERTY INSTALL_RPATH "${mkl_folder}")
endif()

# These are compiled when they run. The target, which is never built, shows them to clang-tidy.
file(GLOB starters CONFIGURE_DEPENDS *starter.cpp)
add_library(source_plugins OBJECT EXCLUDE_FROM_ALL ${starters})
target_include_directories(source_plugins PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(source_plugins PRIVATE OpenMP::OpenMP_CXX)
if(Eigen3_FOUND)
  target_sources(source_plugins PRIVATE eigen.cpp)
  target_link_libraries(source_plugins PRIVATE Eigen3::Eigen)
endif()
