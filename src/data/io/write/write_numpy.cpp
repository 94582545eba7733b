#include "data/io/write/write_numpy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "base/text.hpp"
#include "data/io/bytes/archive_writer.hpp"
#include "data/io/dialects/npy.hpp"
#include "data/tensor/dtype.hpp"

namespace spbench {
namespace {

template <class Body>
void for_each_piece_of(const EntryView& view, Body body) {
  Entries entries(view.sizes.size());
  const auto read = [&](Range range) {
    view.read(range, entries);
    body(entries);
  };
  for_each_batch({0, view.count}, read, piece_size);
}

/// Doubles, unless they would round a long integer and all values are integers.
Dtype exact_dtype(const EntryView& view) {
  if (view.is_complex) return Dtype::c128;
  bool has_long_integer = false;
  for_each_piece_of(view, [&](const Entries& entries) {
    has_long_integer = has_long_integer ||
                       std::ranges::any_of(entries.extras, [](double extra) { return extra != 0; });
  });
  bool fits_integers = has_long_integer;
  if (fits_integers) {
    for_each_piece_of(view, [&](const Entries& entries) {
      fits_integers = fits_integers && !find_misfit(Dtype::i64, entries);
    });
  }
  return fits_integers ? Dtype::i64 : Dtype::f64;
}

class NpzWriter {
 public:
  NpzWriter(const EntryView& view, ByteSink& sink)
      : view_(view),
        zip_(ArchiveWriter::zip([&sink](std::string_view bytes) { sink.write(bytes); })) {}

  void write() {
    const Index order = view_.sizes.size();
    const Dtype dtype = exact_dtype(view_);
    if (order == 2) {
      write_indices("row", {0, 1}, {view_.count});
      write_indices("col", {1, 2}, {view_.count});
      start("format", "|S3", 3, {});
      zip_->write("coo");
    } else {
      write_indices("coords", {0, order}, {order, view_.count});
      start("fill_value", npy_descriptor(dtype), element_bytes(dtype), {});
      zip_->write(std::string(element_bytes(dtype), '\0'));
      // pydata/sparse takes only Unicode here.
      const std::string_view format("c\0\0\0o\0\0\0o\0\0\0", 12);
      start("format", "<U3", format.size(), {});
      zip_->write(format);
      // SciPy's older matrix classes have two modes only.
      start("_is_array", "|b1", 1, {});
      zip_->write("\1");
    }
    start("shape", "<i8", sizeof(Index), {order});
    zip_->write({reinterpret_cast<const char*>(view_.sizes.data()), order * sizeof(Index)});
    start("data", npy_descriptor(dtype), element_bytes(dtype), {view_.count});
    for_each_piece_of(view_, [&](const Entries& entries) {
      bytes_.resize(entries.size() * element_bytes(dtype));
      store_elements(dtype, entries, bytes_.data());
      zip_->write({bytes_.data(), bytes_.size()});
    });
    zip_->finish();
  }

 private:
  void start(const std::string& name, std::string_view descriptor, Index width,
             const std::vector<Index>& shape) {
    const std::string header = npy_header(descriptor, shape);
    Index bytes = width;
    for (const Index size : shape) bytes *= size;
    zip_->start_member(name + ".npy", header.size() + bytes);
    zip_->write(header);
  }

  void write_indices(const std::string& name, Range modes, const std::vector<Index>& shape) {
    const Dtype type = std::ranges::max(view_.sizes) <= INT32_MAX ? Dtype::i32 : Dtype::i64;
    const Index width = element_bytes(type);
    start(name, npy_descriptor(type), width, shape);
    for (Index mode = modes.begin; mode < modes.end; ++mode) {
      for_each_piece_of(view_, [&](const Entries& entries) {
        bytes_.resize(entries.size() * width);
        for (Index i = 0; i < entries.size(); ++i)
          std::memcpy(&bytes_[i * width], &entries.coordinates[mode][i], width);
        zip_->write({bytes_.data(), bytes_.size()});
      });
    }
  }

  const EntryView& view_;
  std::unique_ptr<ArchiveWriter> zip_;
  Buffer<char> bytes_;
};

/// Writes elements at ascending positions, and zeros between them.
class DenseStream {
 public:
  DenseStream(ByteSink& sink, Index width)
      : sink_(sink), width_(width), window_(piece_size * width, 0) {}

  void put(Index position, const char* element) {
    while (position >= first_ + piece_size) flush(piece_size);
    std::memcpy(&window_[(position - first_) * width_], element, width_);
  }

  void finish(Index count) {
    while (first_ < count) flush(std::min(piece_size, count - first_));
  }

 private:
  void flush(Index count) {
    sink_.write({window_.data(), count * width_});
    std::ranges::fill(window_, 0);
    first_ += count;
  }

  ByteSink& sink_;
  Index width_;
  Buffer<char> window_;
  Index first_ = 0;
};

/// A compacted tensor's logical shape can have trillions of elements.
Index count_dense_elements(const EntryView& view, Index width, const std::string& path) {
  constexpr double harmless_bytes = 1 << 30;
  constexpr double most_zeros_an_entry = 100;
  double count = 1;
  for (const Index size : view.sizes) count *= static_cast<double>(size);
  const double bytes = count * static_cast<double>(width);
  if (bytes <= harmless_bytes || count <= most_zeros_an_entry * static_cast<double>(view.count))
    return static_cast<Index>(count);
  throw InputError(fmt::format(
      "{}: a dense array of the shape {} would take {} for {}; end the name in .npz or .tns, which "
      "leave out the zeros",
      path, shape_text(view.sizes), human_bytes(bytes), counted(view.count, "entry", "entries")));
}

}  // namespace

void write_npz(const EntryView& view, ByteSink& sink) { NpzWriter(view, sink).write(); }

void write_dense_npz(std::span<const NamedArray> arrays, ByteSink& sink) {
  const auto zip = ArchiveWriter::zip([&sink](std::string_view bytes) { sink.write(bytes); });
  for (const auto& [name, shape, elements] : arrays) {
    const std::string header = npy_header(npy_descriptor(Dtype::f64), shape);
    const Index bytes = elements.size() * sizeof(double);
    zip->start_member(name + ".npy", header.size() + bytes);
    zip->write(header);
    zip->write({reinterpret_cast<const char*>(elements.data()), bytes});
  }
  zip->finish();
}

void write_dense_npy(const EntryView& view, Dtype dtype, ByteSink& sink) {
  const Index width = element_bytes(dtype);
  const Index count = count_dense_elements(view, width, sink.path());
  sink.write(npy_header(npy_descriptor(dtype), view.sizes));
  DenseStream stream(sink, width);
  Buffer<char> elements;
  for_each_piece_of(view, [&](const Entries& entries) {
    elements.resize(entries.size() * width);
    store_elements(dtype, entries, elements.data());
    for (Index i = 0; i < entries.size(); ++i) {
      Index position = 0;
      for (std::size_t mode = 0; mode < view.sizes.size(); ++mode)
        position = position * view.sizes[mode] + entries.coordinates[mode][i];
      stream.put(position, &elements[i * width]);
    }
  });
  stream.finish(count);
}

}  // namespace spbench
