// What every storage format is, whether it holds a matrix or a tensor.
#pragma once

#include <deque>
#include <memory>
#include <utility>

#include "data/dense/dense_form.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/cuts.hpp"
#include "kernels/formats/format_array.hpp"

namespace spbench {

class Contraction;

/// What a format is packed from. The matrix must outlive it.
struct SparseInput {
  const Matrix& matrix;
  /// The same entries with an index in each mode, for a primitive that takes a tensor.
  std::shared_ptr<const CooTensor> tensor{};
  /// The second matrix, for a primitive that contracts.
  std::shared_ptr<const Contraction> contraction{};
};

/// A constant that a kernel is compiled with. The kernel reads it as `Settings::name`.
struct KernelSetting {
  std::string name;
  std::string value;  ///< As C++ source.

  KernelSetting(std::string own_name, std::string source)
      : name(std::move(own_name)), value(std::move(source)) {}
  KernelSetting(std::string own_name, bool is_on)
      : KernelSetting(std::move(own_name), std::string(is_on ? "true" : "false")) {}
};

/// The code that computes from the packed arrays.
struct KernelCode {
  /// As they would be included, such as "kernels/formats/csr/rows.kernel.hpp".
  std::vector<std::string> headers;
  /// An instance of a template, with a static member `phases`. The case's Product is called Case,
  /// and the struct that holds `settings` is called Settings.
  std::string type;
  std::vector<KernelSetting> settings{};
  std::string generated{};                        ///< Source to follow the headers.
  const kernel::Phases* linked_phases = nullptr;  ///< If set, there is nothing to compile.
};

/// What a call needs beside the packed arrays. Doubles, as for a FormatArray.
struct Workspace {
  double operand_rows = 0;  ///< Of the last operand.
  double result_rows = 0;
  double scratch_bytes = 0;
  double structure_bytes = 0;  ///< Of a sparse result.
  /// The result is one element for each entry, in the matrix's order, and not k for each row.
  bool result_has_entries = false;
};

/// The constructor only plans: it measures the input and declares the arrays, or throws
/// Unsupported. So a case can be refused before anything large is allocated.
class Packed {
 public:
  explicit Packed(Problem problem) : problem_(std::move(problem)) {}
  virtual ~Packed() = default;
  Packed(const Packed&) = delete;
  Packed& operator=(const Packed&) = delete;

  const Problem& problem() const { return problem_; }

  // Known from the plan. A format for matrices has no output modes, and ignores `mode`.

  const std::deque<FormatArray>& arrays() const { return arrays_; }
  double bytes() const;
  virtual Workspace workspace() const = 0;
  virtual double result_bytes(std::size_t mode) const = 0;
  virtual Index index_bits() const = 0;

  /// Allocates and fills the arrays. A format that can replace the matrix tells `on_packed`, from
  /// each thread, which entries that thread has done with so far.
  void pack(const Team& team, std::function<void(Range entries)> on_packed = {});

  /// For such a format, once packed: what follows is for another number of threads.
  void set_threads(int threads) { problem_.threads = threads; }

  /// If so, it can be compiled while it is being packed.
  virtual bool knows_code_from_plan() const { return false; }

  // Known once packed.

  /// The parameters and the choices made, as "values=u8 columns=u16".
  virtual std::string detail() const = 0;
  virtual KernelCode code() const = 0;
  /// What the code receives as `Arguments::facts`.
  virtual const void* facts(std::size_t /*mode*/) const { return nullptr; }
  virtual std::vector<const FormatArray*> arrays_read(std::size_t mode) const;
  /// For a format that numbers the last operand's rows in its own way.
  virtual RowMap operand_row_map() const { return {}; }

  /// Splits the work, and builds any structure that the result has. It returns one cut more than
  /// there are threads, or none if the threads do not each write one stretch of the result.
  virtual Cuts assemble(const Team& /*team*/) { return {}; }
  /// Known once assembled.
  virtual DenseForm result_form(std::size_t mode) const = 0;

 protected:
  /// The code finds the arrays by the order of these calls.
  template <class Count>
  FormatArray& declare(Count count, Index width) {
    return arrays_.emplace_back(static_cast<double>(count), width);
  }

  /// The same for an array that the code finds by an enumerator, whose value is its position.
  template <class Name, class Count>
  FormatArray& declare(Name name, Count count, Index width) {
    if (static_cast<std::size_t>(name) != arrays_.size())
      throw std::logic_error("a format declares its arrays out of order");
    return declare(count, width);
  }

  /// Each thread should write the parts that it will read, which places them on a NUMA machine.
  virtual void fill(const Team& team) = 0;

  void report_packed(Range entries) const {
    if (on_packed_) on_packed_(entries);
  }

 private:
  std::function<void(Range)> on_packed_;
  Problem problem_;
  std::deque<FormatArray> arrays_;
};

}  // namespace spbench
