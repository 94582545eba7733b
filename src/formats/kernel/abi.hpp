// What the host and a kernel agree on. Kernel headers include no standard header, since those would
// take most of the compile time.
#pragma once

namespace spbench::kernel {

using Size = __UINT64_TYPE__;
using U8 = __UINT8_TYPE__;
using U16 = __UINT16_TYPE__;
using U32 = __UINT32_TYPE__;
using U64 = __UINT64_TYPE__;
using I8 = __INT8_TYPE__;
using I16 = __INT16_TYPE__;

/// Where one part of the work ends and the next begins.
struct Cut {
  Size row;       ///< The first row of the result that the next part writes.
  Size position;  ///< In the format's own unit, such as entries.
};

struct Arguments {
  const void* matrix;   ///< The format's view of its arrays.
  const void* operand;  ///< Columns x k, row-major.
  void* result;         ///< Rows x k, row-major. Every call overwrites all of it.
  void* scratch;
  const Cut* cuts;  ///< Part p runs from cuts[p] to cuts[p + 1].
};

using Phase = void (*)(const Arguments& arguments, int part, int parts);

/// Every thread runs the phases in turn, with a barrier between them. Unused ones are null.
struct Phases {
  static constexpr int capacity = 4;
  Phase list[capacity];
};

}  // namespace spbench::kernel
