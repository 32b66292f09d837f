#include "ggml/format_kernels.h"

#include "ggml/code_decoders.h"
#include "ggml/lattice_decoders.h"
#include "ggml/rounding_kernels.h"
#include "ggml/super_block_kernels.h"

namespace tensorbits::kernels {
namespace {

template <class Block>
void decodeBlocks(const uint8_t* in, uint8_t* out, size_t count) {
  static_assert(alignof(Block) == 1);
  FloatSink sink{out};
  const auto decodeAll = [&](const auto&... tables) {
    for (const Block& block : std::span(reinterpret_cast<const Block*>(in), count)) {
      decodeBlock(block, sink, tables...);
      sink.out += Block::kValues * sizeof(float);
    }
  };
  if constexpr (requires(Block block) { decodeBlock(block, sink); }) {
    decodeAll();
  } else {
    decodeAll(grids());
  }
}

template <class Block>
constexpr GgmlFormat formatOf(GgmlType type, const char* name, GgmlEncoder* encode = nullptr) {
  return {type, name, Block::kValues, sizeof(Block), decodeBlocks<Block>, encode};
}

/// The one list of the types. JavaScript's is printed from it.
constexpr std::array kFormats{
    formatOf<BlockQ4_0>(GgmlType::kQ4_0, "Q4_0", encodeQ4_0),
    formatOf<BlockQ4_1>(GgmlType::kQ4_1, "Q4_1", encodeQ4_1),
    formatOf<BlockQ5_0>(GgmlType::kQ5_0, "Q5_0", encodeQ5_0),
    formatOf<BlockQ5_1>(GgmlType::kQ5_1, "Q5_1", encodeQ5_1),
    formatOf<BlockQ8_0>(GgmlType::kQ8_0, "Q8_0", encodeQ8_0),
    formatOf<BlockQ2_K>(GgmlType::kQ2_K, "Q2_K"),
    formatOf<BlockQ3_K>(GgmlType::kQ3_K, "Q3_K"),
    formatOf<BlockQ4_K>(GgmlType::kQ4_K, "Q4_K", encodeQ4_K),
    formatOf<BlockQ5_K>(GgmlType::kQ5_K, "Q5_K", encodeQ5_K),
    formatOf<BlockQ6_K>(GgmlType::kQ6_K, "Q6_K", encodeQ6_K),
    formatOf<BlockIQ2_XXS>(GgmlType::kIQ2_XXS, "IQ2_XXS"),
    formatOf<BlockIQ2_XS>(GgmlType::kIQ2_XS, "IQ2_XS"),
    formatOf<BlockIQ3_XXS>(GgmlType::kIQ3_XXS, "IQ3_XXS"),
    formatOf<BlockIQ1_S>(GgmlType::kIQ1_S, "IQ1_S"),
    formatOf<BlockIQ4_NL>(GgmlType::kIQ4_NL, "IQ4_NL"),
    formatOf<BlockIQ3_S>(GgmlType::kIQ3_S, "IQ3_S"),
    formatOf<BlockIQ2_S>(GgmlType::kIQ2_S, "IQ2_S"),
    formatOf<BlockIQ4_XS>(GgmlType::kIQ4_XS, "IQ4_XS"),
    formatOf<BlockIQ1_M>(GgmlType::kIQ1_M, "IQ1_M"),
    formatOf<BlockTQ1_0>(GgmlType::kTQ1_0, "TQ1_0"),
    formatOf<BlockTQ2_0>(GgmlType::kTQ2_0, "TQ2_0"),
    formatOf<BlockMXFP4>(GgmlType::kMXFP4, "MXFP4", encodeMXFP4),
    formatOf<BlockNVFP4>(GgmlType::kNVFP4, "NVFP4"),
    formatOf<BlockQ1_0>(GgmlType::kQ1_0, "Q1_0"),
    formatOf<BlockQ2_0>(GgmlType::kQ2_0, "Q2_0"),
};

}  // namespace

const GgmlFormat* findGgmlFormat(GgmlType type) {
  for (const GgmlFormat& format : kFormats) {
    if (format.type == type) return &format;
  }
  return nullptr;
}

}  // namespace tensorbits::kernels
