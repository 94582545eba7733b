// Inputs that are named and not yet files: frostt:NAME, synthetic:NAME[:SCALE] for a model of it,
// and suitesparse:GROUP/NAME. Any other input, and a file that has such a name, stands for itself.
#pragma once

#include <optional>
#include <string>

#include "spbench/observer.hpp"
#include "spbench/options.hpp"

namespace spbench {

bool is_named_input(const std::string& input);

/// Its file, which need not exist yet. Throws InputError if it names no tensor.
std::string locate_input(const std::string& input);

/// The same, once it has been downloaded or generated. Throws ResourceError too.
std::string obtain_input(const std::string& input, Observer& observer);

/// From the top of its file, or else from the catalogue. Empty if neither tells.
/// Throws what loading the top of the file would.
std::optional<std::size_t> foresee_order(const std::string& input, const ReadOptions& options);

}  // namespace spbench
