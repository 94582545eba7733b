// The library as the module spbench._native. The Python files beside it check shapes and convert
// arguments, and every call here runs without the GIL.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/parse.hpp"
#include "base/system/topology.hpp"
#include "data/tensor/dtype.hpp"
#include "gil.hpp"
#include "openmp_fork.hpp"
#include "spbench/contract.hpp"
#include "spbench/cp.hpp"
#include "spbench/prepare.hpp"
#include "spbench/run.hpp"
#include "spbench/tucker.hpp"

namespace spbench::python {
namespace {

namespace nb = nanobind;

// With no order in its type, nanobind never makes a copy, which would swallow what is written.
using Input = nb::ndarray<nb::ro, nb::device::cpu>;
using Output = nb::ndarray<nb::device::cpu>;
using Text = const std::string&;
using LongCall = nb::call_guard<WithoutGil<false>>;
using Product = nb::call_guard<WithoutGil<true>>;

template <class AnyArray>
void require_row_major(const AnyArray& array) {
  std::int64_t step = 1;
  for (std::size_t axis = array.ndim(); axis-- > 0 && array.size() > 0;) {
    if (array.shape(axis) > 1 && array.stride(axis) != step)
      throw InputError("an array is not C-contiguous");
    step *= static_cast<std::int64_t>(array.shape(axis));
  }
}

template <class View, class AnyArray>
View elements_of(const AnyArray& array) {
  require_row_major(array);
  for (const auto& choice : choices(Dtype{})) {
    if (with_element(choice.value, []<class T>(T) { return nb::dtype<T>(); }) == array.dtype())
      return {array.data(), array.size(), choice.value};
  }
  throw nb::type_error("an array has a type of element that spbench lacks");
}

std::vector<ConstArray> elements_of_each(const std::vector<Input>& arrays) {
  std::vector<ConstArray> views;
  for (const Input& array : arrays) views.push_back(elements_of<ConstArray>(array));
  return views;
}

Indices indices_of(const Input& array) {
  require_row_major(array);
  if (array.dtype() == nb::dtype<std::int32_t>())
    return {static_cast<const std::int32_t*>(array.data()), array.size()};
  if (array.dtype() == nb::dtype<std::int64_t>())
    return {static_cast<const std::int64_t*>(array.data()), array.size()};
  throw nb::type_error("indices must be int32 or int64");
}

/// The array takes over the vector's memory.
template <class T>
nb::object as_numpy(std::vector<T> elements) {
  auto kept = std::make_unique<std::vector<T>>(std::move(elements));
  std::vector<T>& all = *kept;
  const nb::capsule owner(kept.release(),
                          [](void* own) noexcept { delete static_cast<std::vector<T>*>(own); });
  return nb::ndarray<nb::numpy, T>(all.data(), {all.size()}, owner).cast();
}

void raise_on_signal() {
  const nb::gil_scoped_acquire gil;
  raise_if_exiting();
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// A message may have a file's name, which need not be UTF-8.
void translate_error(const std::exception_ptr& failure, void* /*payload*/) {
  const auto raise = [](const char* name, const Error& error) {
    PyErr_SetObject(nb::module_::import_("spbench._errors").attr(name).ptr(),
                    nb::bytes(error.what()).attr("decode")("utf-8", "backslashreplace").ptr());
  };
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const ResourceError& error) {
    raise("ResourceError", error);
  } catch (const Error& error) {
    raise("KernelError", error);
  }
}

std::vector<std::string> as_printable(std::vector<std::string> lines) {
  for (std::string& line : lines) line = printable(line);
  return lines;
}

template <class Enum>
Enum choice_for(std::string_view argument, Text word) try {
  return parse_choice<Enum>(word);
} catch (const InputError& error) {
  throw InputError(std::string(argument) + ": " + error.what());
}

template <auto Make>
Tensor matrix_from(Index rows, Index cols, const Input& first, const Input& second,
                   const Input& values) {
  return Make(rows, cols, indices_of(first), indices_of(second), elements_of<ConstArray>(values),
              raise_on_signal);
}

void bind_tensor(nb::module_& module) {
  nb::class_<Tensor>(module, "Tensor")
      .def_prop_ro("shape", &Tensor::shape)
      .def_prop_ro("nnz", &Tensor::nnz)
      .def_prop_ro("dtype", [](const Tensor& tensor) { return name_of(tensor.dtype()); })
      .def_prop_ro("notes", [](const Tensor& tensor) { return as_printable(tensor.notes()); })
      .def_prop_ro("warnings", [](const Tensor& tensor) { return as_printable(tensor.warnings()); })
      .def(
          "copy_to",
          [](const Tensor& tensor, const nb::ndarray<std::int64_t, nb::c_contig>& coords,
             const Output& values) {
            tensor.copy_to({coords.data(), coords.size()}, elements_of<Array>(values),
                           raise_on_signal);
          },
          LongCall());
  module.def(
      "from_coords",
      [](const Input& coords, const Input& values, const std::vector<Index>& shape) {
        return Tensor(indices_of(coords), elements_of<ConstArray>(values), shape, raise_on_signal);
      },
      LongCall());
  module.def(
      "contract",
      [](const Tensor& a, const std::vector<int>& a_modes, const Tensor& b,
         const std::vector<int>& b_modes, Text format, int threads) {
        return contract(a, a_modes, b, b_modes,
                        {.format = format, .threads = threads, .poll = raise_on_signal});
      },
      LongCall());
  module.def("from_csr", matrix_from<Tensor::from_csr>, LongCall());
  module.def("from_coo", matrix_from<Tensor::from_coo>, LongCall());
  module.def("load", [](const nb::bytes& path, Text dialect, std::optional<int> base,
                        const std::vector<Index>& shape, Text duplicates) {
    const std::string file(path.c_str(), path.size());
    const WithoutGil<false> no_gil;
    return load(file, {{choice_for<Dialect>("dialect", dialect), base, shape},
                       choice_for<Duplicates>("duplicates", duplicates),
                       raise_on_signal});
  });
}

PrepareOptions options_from(Index k, const std::vector<Index>& core, Text format, int threads,
                            Text dtype, const std::map<std::string, std::string>& parameters,
                            const std::vector<int>& col_modes, bool transpose, Text compact) {
  return {.k = k,
          .core = core,
          .format = format,
          .threads = threads,
          .dtype = parse_choice<Dtype>(dtype),
          .format_parameters = parameters,
          .col_modes = col_modes,
          .transpose = transpose,
          .compaction = choice_for<Compaction>("compact", compact),
          .poll = raise_on_signal};
}

template <class Packed>
void apply_to_factors(const Packed& tensor, const std::vector<Input>& factors, std::size_t mode,
                      const Output& out) {
  with_live_threads(
      [&] { tensor.apply(elements_of_each(factors), mode, elements_of<Array>(out)); });
}

void bind_prepared(nb::module_& module) {
  [[maybe_unused]] const nb::class_<PrepareOptions> opaque(module, "Options");
  module.def("options", options_from);
  nb::class_<Prepared>(module, "Prepared")
      .def_prop_ro("format", &Prepared::format)
      .def_prop_ro("variant", &Prepared::variant)
      .def_prop_ro("detail", &Prepared::detail)
      .def_prop_ro("threads", &Prepared::threads)
      .def_prop_ro("k", &Prepared::k)
      .def_prop_ro("dtype", [](const Prepared& one) { return name_of(one.dtype()); });
  nb::class_<PreparedMatrix, Prepared>(module, "PreparedMatrix")
      .def_prop_ro("rows", &PreparedMatrix::rows)
      .def_prop_ro("cols", &PreparedMatrix::cols)
      .def_prop_ro("row_modes", &PreparedMatrix::row_modes)
      .def_prop_ro("col_modes", &PreparedMatrix::col_modes)
      .def(
          "with_values",
          [](const PreparedMatrix& a, const Tensor& tensor) {
            return a.with_values(tensor, raise_on_signal);
          },
          LongCall())
      .def("row_coords", [](const PreparedMatrix& a) { return as_numpy(a.row_coords()); })
      .def("col_coords", [](const PreparedMatrix& a) { return as_numpy(a.col_coords()); })
      .def(
          "apply",
          [](const PreparedMatrix& a, const Input& x, const Output& y) {
            with_live_threads([&] { a.apply(elements_of<ConstArray>(x), elements_of<Array>(y)); });
          },
          Product());
  module.def("prepare", prepare, LongCall());
}

void bind_prepared_tensors(nb::module_& module) {
  nb::class_<PreparedTensor, Prepared>(module, "PreparedTensor")
      .def_prop_ro("shape", &PreparedTensor::shape)
      .def_prop_ro("ranks", &PreparedTensor::ranks);
  nb::class_<PreparedMttkrp, PreparedTensor>(module, "PreparedMttkrp")
      .def("apply", apply_to_factors<PreparedMttkrp>, Product());
  nb::class_<PreparedTtmc, PreparedTensor>(module, "PreparedTtmc")
      .def("apply", apply_to_factors<PreparedTtmc>, Product());
  module.def("prepare_mttkrp", prepare_mttkrp, nb::arg(), nb::arg(), nb::arg() = nb::none(),
             LongCall());
  module.def("prepare_ttmc", prepare_ttmc, nb::arg(), nb::arg(), nb::arg() = nb::none(),
             LongCall());
}

/// Its members are those of both CpModel and TuckerModel, with the weights or the core first.
template <class Model>
nb::tuple as_tuple(std::vector<double>& scales, Model& model, std::optional<double> likelihood) {
  nb::list factors;
  for (std::vector<double>& factor : model.factors) factors.append(as_numpy(std::move(factor)));
  return nb::make_tuple(as_numpy(std::move(scales)), factors, model.fit,
                        as_numpy(std::move(model.history)), likelihood);
}

nb::tuple as_tuple(CpModel model) { return as_tuple(model.weights, model, model.log_likelihood); }
nb::tuple as_tuple(TuckerModel model) { return as_tuple(model.core, model, std::nullopt); }

/// The class gets a method `decompose`.
template <class Packed, class Model, class Options>
void bind_decomposition(nb::module_& module, const char* class_name, const char* prepare_name,
                        Packed (*prepare_it)(const Tensor&, const PrepareOptions&),
                        Model (*decompose)(const Packed&, const Options&)) {
  module.def(prepare_name, prepare_it, LongCall());
  nb::class_<Packed, PreparedTensor>(module, class_name)
      .def("decompose", [decompose](const Packed& tensor, int iterations, double tolerance,
                                    const std::vector<Input>& init, std::uint64_t seed,
                                    int restarts, bool nonnegative, int inner_iterations) {
        Options options{.iterations = iterations,
                        .tolerance = tolerance,
                        .init = elements_of_each(init),
                        .seed = seed,
                        .restarts = restarts,
                        .poll = raise_on_signal};
        if constexpr (std::is_same_v<Options, CpOptions>) {
          options.nonnegative = nonnegative;
          options.inner_iterations = inner_iterations;
        }
        return as_tuple([&] {
          const WithoutGil<false> no_gil;
          return decompose(tensor, options);
        }());
      });
}

void bind_decompositions(nb::module_& module) {
  bind_decomposition<PreparedCp, CpModel, CpOptions>(module, "PreparedCp", "prepare_cp", prepare_cp,
                                                     cp);
  bind_decomposition<PreparedCpApr, CpModel, CpOptions>(module, "PreparedCpApr", "prepare_cp_apr",
                                                        prepare_cp_apr, cp_apr);
  bind_decomposition<PreparedTucker, TuckerModel, TuckerOptions>(
      module, "PreparedTucker", "prepare_tucker", prepare_tucker, tucker);
}

}  // namespace
}  // namespace spbench::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind's macro declares the parameter.
NB_MODULE(_native, module) {
  using namespace spbench::python;
  nanobind::register_exception_translator(translate_error);
  bind_tensor(module);
  bind_prepared(module);
  bind_prepared_tensors(module);
  bind_decompositions(module);
  module.def("version", spbench::version);
  module.def("allowed_cpus", spbench::allowed_cpus);
  module.def("end_calls", end_calls_for_exit);
  start_openmp();
  guard_forks();
  module.def("end_threads", end_openmp_threads);
  module.def("note_fork", note_fork);
}
