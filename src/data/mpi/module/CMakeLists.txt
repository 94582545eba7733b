# The one part that links MPI. It stays out of the Debian package, which would depend on that.
# FindMPI defines its target even when it finds nothing, so the target proves nothing.
add_module(mpi mpi.cpp NEEDS SPBENCH_MPI MPI_CXX_FOUND LIBRARIES MPI::MPI_CXX COMPONENT mpi)
