#pragma once

#include "bench/dense_form.hpp"
#include "bench/sweep.hpp"
#include "io/byte_sink.hpp"

namespace spbench {

/// Writes a dense result as .tns: the row's logical coordinates, for SpMM the dense column, and the
/// value.
void write_result(const Axis& rows, const Case& which, const ResultView& result, ByteSink& sink);

}  // namespace spbench
