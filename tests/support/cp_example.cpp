#include "support/cp_example.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace spbench::test {

std::string CpExample::write_to(const Sandbox& box) const {
  std::string tensor;
  for (Index i = 0; i < lines; ++i) {
    for (Index m = 0; m < sizes.size(); ++m)
      tensor += fmt::format("{} ",
                            1 + (i * i * (m + 3) + i * (2 * m + 1) + i / (m + 2)) % (sizes[m] - 1));
    tensor += fmt::format("{}\n", 1 + static_cast<double>(i % 7) / 4);
  }
  box.write("x.tns", tensor);

  std::string model = fmt::format("ktensor\n{}\n{}\n{}\n{}\n", sizes.size(), fmt::join(sizes, " "),
                                  rank, fmt::join(std::vector<int>(rank, 1), " "));
  for (Index m = 0; m < sizes.size(); ++m) {
    model += fmt::format("matrix\n2\n{} {}\n", sizes[m], rank);
    for (Index i = 0; i < sizes[m]; ++i) {
      for (Index c = 0; c < rank; ++c)
        model += fmt::format(
            "{} ",
            static_cast<double>(((i + 1) * (c + 2) * (m + 3) + i * i * c) % 17) / 16 + 0.125);
      model += '\n';
    }
  }
  box.write("start.txt", model);
  return fmt::format("x.tns --dims {} --x start.txt --rank {} --iterations {}",
                     fmt::join(sizes, ","), rank, iterations);
}

std::vector<CpExample> cp_examples() {
  return {{{9, 7, 8}, 150, 3, 6, 0.3305455573949325, 16.80485811551013},
          {{40, 6, 5, 11}, 300, 5, 4, 0.09843215511734571, 8.231994027466687},
          {{30, 25}, 200, 4, 5, 0.4793277378336369, 22.141274448907836}};
}

}  // namespace spbench::test
