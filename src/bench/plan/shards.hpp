#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spbench/run.hpp"

namespace spbench {

/// A guess at the entries of the tensor with that label, from the catalogue. The file plays no
/// part, since every shard must work out the same split whatever has been fetched or mended since.
double presumed_entries(const std::string& label);

/// For each input, the part of its cases that falls to `shard`, if any. An input is split only if
/// the shards outnumber the inputs, and then no shard loads two.
std::vector<std::optional<Shard>> deal_inputs(const std::vector<double>& weights, Shard shard);

}  // namespace spbench
