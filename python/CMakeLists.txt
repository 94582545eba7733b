# The native part of the Python package. Only pip builds it, through scikit-build-core.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS native.cpp)
target_link_libraries(_native PRIVATE spbench_library ${CMAKE_DL_LIBS})
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(_native PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _native LIBRARY DESTINATION . COMPONENT python)

# OpenBLAS is loaded only when it is needed. This empty module links to it, so that the package
# finds the same one again, and so that scripts/wheel.sh sees it and puts it into the wheel.
find_library(OPENBLAS_LIBRARY NAMES libopenblas.so.0 openblas)
if(OPENBLAS_LIBRARY)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(openblas_module MODULE "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
  set_target_properties(openblas_module PROPERTIES PREFIX "" OUTPUT_NAME openblas
                        INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(openblas_module PRIVATE -Wl,--no-as-needed "${OPENBLAS_LIBRARY}")
  add_dependencies(_native openblas_module)
  install(TARGETS openblas_module LIBRARY DESTINATION lib/spbench COMPONENT python)
endif()
