// What the host and a GPU kernel agree on. NVRTC has no standard header.
#pragma once

namespace spbench::gpu {

using U8 = unsigned char;
using U16 = unsigned short;
using U32 = unsigned int;
using U64 = unsigned long long;
using I8 = signed char;
using I16 = short;
using Size = U64;

inline constexpr U32 warp_lanes = 32;
inline constexpr U32 block_threads = 256;

/// The most entries in a tile. In SpMV a warp takes a tile, and in SpMM a team.
inline constexpr U32 spmv_tile = 256;
inline constexpr U32 spmm_tile = 64;

/// A row that is spread over tiles. Those from `first_tile` up to `last_tile` leave a carry each,
/// and the last one writes its own share to the result.
struct CutRow {
  Size row;
  Size first_tile;
  Size last_tile;
};

/// Where a tile of the merge path starts.
struct MergeCut {
  Size row;
  Size entry;
};

/// Consecutive entries of CSR, with a bit each in the place of row offsets.
template <U32 Capacity>
struct alignas(16) SlimTile {
  U32 ends[Capacity / 32];  ///< Set for the last entry of a row.
  Size first_entry;
  Size first_row;    ///< Among those that are not empty.
  Size base_column;  ///< Columns are stored as offsets from it.
  U32 entries;
  U32 is_cut;  ///< Its last row goes on in the next tile.
};

struct Arguments {
  const void* arrays[6];  ///< The cut rows, and then the format's in the order of declaration.
  const void* operand;
  void* result;
  void* carries;  ///< A row for each tile.
  Size operand_rows;
  Size result_rows;
  Size units;  ///< The rows or tiles that the launch covers.
  Size cut_rows;
};

/// What a thread of the streaming pass moves at a time.
struct alignas(16) Word {
  U32 parts[4];
};
inline constexpr U32 words_a_thread = 4;

/// An array of the streaming pass, which the blocks from `first_block` on share out.
struct Stretch {
  Word* first;
  Size words;
  Size first_block;
  bool is_written;
};

struct Streams {
  static constexpr U32 capacity = 8;
  Stretch stretches[capacity];
  U32 count;
  U32* sink;  ///< Hardly ever written, but keeps the reads from being optimised away.
};

}  // namespace spbench::gpu
