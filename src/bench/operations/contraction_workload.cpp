#include "bench/operations/contraction_workload.hpp"

#include "base/index.hpp"
#include "base/system/team.hpp"
#include "base/timing/call_clock.hpp"
#include "bench/check/product_check.hpp"
#include "bench/limits/limits.hpp"
#include "data/dense/result_entries.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/kernel.hpp"
#include "kernels/primitives/spgemm/sparse_product.hpp"
#include "kernels/primitives/spgemm/spgemm.hpp"

namespace spbench {
namespace {

class ContractionWorkload : public Workload {
 public:
  explicit ContractionWorkload(Preparation& preparation)
      : preparation_(preparation), product_(preparation.prepare_alone(preparation.contract())) {
    const Team team = preparation.threads().pin();
    preparation.analyse(product_.kernel(), product_.call(), {});
    preparation.unpin_if_it_varies(team, [&] { product_.multiply(); });
    const Variant& variant = product_.kernel().variant;
    if (!preparation.problem().parameter(reuse_structure_option).empty()) {
      // A script does this by itself, in its analysis.
      if (!variant.script) preparation.time_assembly([&] { product_.multiply(); });
      product_.keep_structure();
    } else if (variant.plugin && is_users(variant)) {
      // So that there is a result to poison before the first timed call.
      product_.multiply();
    }
  }

  void write_operands(const Team& /*team*/) override {}

  /// The result's bytes are the estimate's, so that every kernel is credited with the same.
  Cost measure_cost(LimitTimer& /*limits*/, const Team& /*team*/) override {
    const Kernel& kernel = product_.kernel();
    return {kernel.primitive().flops(kernel.input, kernel.problem()),
            static_cast<Index>(kernel.packed->bytes() + kernel.packed->result_bytes(0))};
  }

  void poison(const Team& team) override { product_.poison(team); }

  CallTimes time_calls(Index calls, const Team& /*team*/) override {
    const CallClock time;
    product_.multiply(calls);
    return {time.elapsed_ms()};
  }

  Checked check() override {
    {
      const Team team = preparation_.threads().pin();
      product_.kernel().fetch(product_.call());
    }
    Checked checked{check_product(product_)};
    if (checked.verdict.fault) return checked;
    checked.result_entries = product_.entries();
    if (preparation_.bench.on_result) product_.copy_unless_own();
    return checked;
  }

  CaseResult result() const override { return {{product_.view()}}; }

 private:
  const Preparation& preparation_;
  SparseProduct product_;
};

}  // namespace

std::unique_ptr<Workload> make_contraction_workload(Preparation& preparation) {
  return std::make_unique<ContractionWorkload>(preparation);
}

}  // namespace spbench
