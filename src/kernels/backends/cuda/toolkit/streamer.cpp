#include "kernels/backends/cuda/toolkit/streamer.hpp"

#include "kernels/backends/cuda/gpu_run.hpp"
#include "kernels/formats/kernel_source.hpp"

namespace spbench::cuda {

Streamer::Streamer(bool uses_cache)
    : module_(compile(paste_headers({"kernels/backends/cuda/stream.kernel.hpp"}),
                      Gpu::instance().architecture, uses_cache)
                  .cubin),
      pass_(module_.function("spbench_stream")),
      sink_(sizeof(gpu::U32)) {}

void Streamer::queue_pass(std::span<const Stream> streams) const {
  if (streams.size() > gpu::Streams::capacity) throw std::logic_error("too many streams");
  gpu::Streams all{{}, 0, static_cast<gpu::U32*>(sink_.address())};
  Index blocks = 0;
  for (const Stream& stream : streams) {
    const Index words = stream.bytes / sizeof(gpu::Word);
    all.stretches[all.count++] = {static_cast<gpu::Word*>(stream.address), words, blocks,
                                  stream.is_written};
    blocks += divide_up(words, gpu::block_threads * gpu::words_a_thread);
  }
  launch(pass_, blocks * gpu::block_threads, &all);
}

double Streamer::queue_eviction() {
  const auto read_filler = [&] {
    const Stream whole{filler_->address(), filler_->size()};
    queue_pass({&whole, 1});
  };
  if (!filler_) {
    filler_.emplace(filler_bytes()).fill(1);
    eviction_ms_ = time_on_gpu(read_filler);
  }
  read_filler();
  return eviction_ms_;
}

}  // namespace spbench::cuda
