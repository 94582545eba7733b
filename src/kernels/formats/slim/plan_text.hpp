// A plan in words, for the record, and in C++, for the compiler.
#pragma once

#include <string>

#include "kernels/formats/slim/plan.hpp"

namespace spbench::slim {

std::string detail_of(const Plan& plan, const Matrix& matrix);
KernelCode code_for(const Plan& plan, const Matrix& matrix, const Problem& problem);

}  // namespace spbench::slim
