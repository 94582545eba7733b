# Builds spbench without root. Keep it active when spbench runs, since it has the compiler.
name: spbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - binutils  # The compiler's package has no command named ar.
  - cmake>=3.22
  - ninja
  - pkg-config
  - cairo
  - catch2
  - cli11
  - eigen
  - fast_float
  - fmt
  - graphblas
  - isa-l
  - libarchive
  - libcurl
  - libhwloc
  - libopenblas
  - libxml2-devel  # hwloc's pkg-config file asks for it.
  - mkl-devel  # For x86-64; leave it out on Arm.
  - nlohmann_json
  - python
  - suitesparse
  - tomlplusplus
  - xxhash
  - zlib  # libcurl's pkg-config file asks for it.
  - zstd
