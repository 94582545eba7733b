#include "kernels/formats/packed.hpp"

namespace spbench {

double Packed::bytes() const {
  double total = 0;
  for (const FormatArray& array : arrays_) total += array.bytes();
  return total;
}

void Packed::pack(const Team& team, std::function<void(Range)> on_packed) {
  on_packed_ = std::move(on_packed);
  memory::require(bytes(), "the format");
  for (FormatArray& array : arrays_) array.allocate();
  fill(team);
}

std::vector<const FormatArray*> Packed::arrays_read(std::size_t /*mode*/) const {
  std::vector<const FormatArray*> read;
  for (const FormatArray& array : arrays_) {
    if (array.is_read) read.push_back(&array);
  }
  return read;
}

}  // namespace spbench
