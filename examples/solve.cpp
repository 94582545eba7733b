// Solves Poisson's equation on a square grid by conjugate gradients, with spbench's fastest SpMV.
//
//     solve [POINTS_A_SIDE]
#include <cmath>
#include <iostream>
#include <numeric>
#include <spbench/prepare.hpp>
#include <string>
#include <vector>

namespace {

using Vector = std::vector<double>;

/// The five-point stencil, from ordinary CSR arrays.
spbench::Tensor laplacian(int side) {
  std::vector<int> offsets{0};
  std::vector<int> columns;
  Vector values;
  const auto add = [&](bool is_inside, int column, double value) {
    if (!is_inside) return;
    columns.push_back(column);
    values.push_back(value);
  };
  for (int point = 0; point < side * side; ++point) {
    add(point >= side, point - side, -1);
    add(point % side > 0, point - 1, -1);
    add(true, point, 4);
    add(point % side < side - 1, point + 1, -1);
    add(point < side * (side - 1), point + side, -1);
    offsets.push_back(static_cast<int>(values.size()));
  }
  const std::size_t points = offsets.size() - 1;
  return spbench::Tensor::from_csr(points, points, offsets, columns, values);
}

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Vector conjugate_gradients(const spbench::PreparedMatrix& a, const Vector& b) {
  Vector x(b.size(), 0);
  Vector residual = b;
  Vector direction = b;
  Vector product(b.size());
  double square = dot(b, b);
  const double goal = 1e-20 * square;
  for (std::size_t iteration = 0; iteration < b.size() && square > goal; ++iteration) {
    a.apply(direction, product);
    const double step = square / dot(direction, product);
    for (std::size_t i = 0; i < b.size(); ++i) {
      x[i] += step * direction[i];
      residual[i] -= step * product[i];
    }
    const double earlier = square;
    square = dot(residual, residual);
    for (std::size_t i = 0; i < b.size(); ++i)
      direction[i] = residual[i] + square / earlier * direction[i];
  }
  return x;
}

}  // namespace

int main(int argc, char** argv) try {
  const spbench::PreparedMatrix a =
      spbench::prepare(laplacian(argc > 1 ? std::stoi(argv[1]) : 300));
  std::cout << "format: " << a.format() << ' ' << a.detail() << "\nthreads: " << a.threads()
            << '\n';

  // The right-hand side is made from a known solution, so that the answer can be checked.
  Vector known(a.cols());
  for (std::size_t i = 0; i < known.size(); ++i) known[i] = std::sin(static_cast<double>(i));
  Vector b(a.rows());
  a.apply(known, b);

  Vector error = conjugate_gradients(a, b);
  for (std::size_t i = 0; i < error.size(); ++i) error[i] -= known[i];
  const double relative_error = std::sqrt(dot(error, error) / dot(known, known));
  std::cout << "relative error: " << relative_error << '\n';
  return relative_error < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
