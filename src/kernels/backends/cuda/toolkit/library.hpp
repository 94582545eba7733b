#pragma once

#include <string>

namespace spbench::cuda {

/// One of NVIDIA's shared libraries, which stays loaded to the end of the process.
class Library {
 public:
  /// Looks where the system does, and then in the toolkit that spbench was built with. Throws
  /// Unsupported, with `advice` on how to get it.
  Library(std::string soname, const char* advice);

  /// Throws Unsupported.
  void* symbol(const char* name) const;

 private:
  std::string soname_;
  void* handle_;
};

}  // namespace spbench::cuda

#define SPBENCH_QUOTE(word) #word

/// A function of `library()` with the type that its header declares, looked up once. The headers
/// turn some names into versioned ones, which is why the name is expanded before it is quoted.
#define SPBENCH_FUNCTION(library, name)                                               \
  [] {                                                                                \
    static const auto looked_up =                                                     \
        reinterpret_cast<decltype(&(name))>((library)().symbol(SPBENCH_QUOTE(name))); \
    return looked_up;                                                                 \
  }()
