#pragma once

#include "data/collection/catalogue.hpp"
#include "data/io/write/write_tensor.hpp"
#include "data/tensor/raw_tensor.hpp"

namespace spbench {

/// Raise it whenever a model's entries change, so that no file of an earlier one is used again.
inline constexpr int model_version = 2;

/// The entries that a FROSTT tensor has, or is assumed to have.
Index modelled_count(const CatalogueEntry& tensor);

/// That count times a factor, and 1 at least. Throws InputError.
Index scaled_count(const CatalogueEntry& tensor, double scale);

/// A synthetic tensor with the shape and the kind of values of one of FROSTT's, skewed as real data
/// is. Fewer entries than the real one has make fewer slices of the first mode, not thinner ones.
/// Throws InputError.
EntryView model_of(const CatalogueEntry& tensor, Index count, Index seed);

/// True for what `model_of` gave, with any count and seed. It goes by the entries, since not every
/// file format has room for a mark. With several processes, it is true on one of them.
bool is_frostt_model(const RawTensor& tensor, Index entry_count);

}  // namespace spbench
