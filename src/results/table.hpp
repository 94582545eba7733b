#pragma once

#include "results/emitter.hpp"

namespace spbench {

/// For each matrix its shape, then for each comparison a table and who won.
std::unique_ptr<Emitter> make_table_emitter(const EmitSettings& settings);
std::unique_ptr<Emitter> make_markdown_emitter(const EmitSettings& settings);

}  // namespace spbench
