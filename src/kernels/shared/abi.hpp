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
using I32 = __INT32_TYPE__;

constexpr Size smaller(Size a, Size b) { return a < b ? a : b; }
constexpr Size larger(Size a, Size b) { return a < b ? b : a; }

/// Where one part of the work ends and the next begins.
struct Cut {
  Size row;       ///< The first row of the result that the next part writes.
  Size position;  ///< In the format's own unit, such as entries.
};

struct ArrayView {
  const void* data;
  Size count;
};

struct Arguments {
  const ArrayView* arrays;             ///< The format's, in the order that it declared them.
  const void* facts;                   ///< Whatever else the format tells its kernel.
  const void* const* stored_operands;  ///< In the order of the operation's slots.
  const void* stored_operand;  ///< The last of those, which the matrix's columns select from.
  void* operand;  ///< What the kernel reads: the stored operand, or its copy in row order.
  void* result;   ///< Every call overwrites all of it.
  Size operand_rows;
  Size result_rows;
  void* scratch;
  const Cut* cuts;  ///< Part p runs from cuts[p] to cuts[p + 1].

  /// `position` is a number, or an enumerator of the format's.
  template <class Element, class Position>
  const Element* array(Position position) const {
    return static_cast<const Element*>(arrays[static_cast<int>(position)].data);
  }
};

using Phase = void (*)(const Arguments& arguments, int part, int parts);

/// Every thread runs the phases in turn, with a barrier between them. Unused ones are null. A
/// kernel leaves one unused, for the copy of the operand.
struct Phases {
  static constexpr int capacity = 4;
  Phase list[capacity];
};

}  // namespace spbench::kernel
