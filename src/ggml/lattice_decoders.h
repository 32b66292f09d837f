#pragma once

#include "ggml/grids.h"
#include "ggml/runs.h"

// A decoder for each type whose indices pick rows of a grid. Every product is exact, so their order is free.
namespace tensorbits::kernels {

HWY_INLINE Bytes joinRows(uint64_t first, uint64_t second) {
  return as<uint8_t>(hn::InsertLane(splat(first), 1, second));
}

/// The four rows of an IQ3 run, where `rowOf(i)` gives one.
template <class RowOf>
HWY_INLINE Bytes joinFourRows(RowOf rowOf) {
  Vec<uint32_t> rows = splat(rowOf(0));
  unrolled<3>([&](size_t i) { rows = hn::InsertLane(rows, i + 1, rowOf(i + 1)); });
  return as<uint8_t>(rows);
}

HWY_INLINE Bytes withSigns(Bytes magnitudes, uint32_t signs) {
  const Bytes negative = lanesOfBits(signs);
  return (magnitudes ^ negative) - negative;
}

/// Sixteen signs from the low 7 bits of each argument.
HWY_INLINE uint32_t completeSigns(uint32_t first, uint32_t second) {
  const auto complete = [](uint32_t seven) { return seven | (static_cast<uint32_t>(std::popcount(seven)) & 1) << 7; };
  return complete(first & 127) | complete(second & 127) << 8;
}

/// The signs of run 0 or 1 of a part of IQ2_XXS or IQ3_XXS.
HWY_INLINE uint32_t signsOfRun(uint32_t signsAndScale, size_t run) {
  return completeSigns(signsAndScale >> (14 * run), signsAndScale >> (14 * run + 7));
}

HWY_INLINE Floats oddMultiple(Floats scale, uint32_t partScale) {
  return scale * splatInteger(static_cast<int32_t>(2 * partScale + 1));
}

HWY_INLINE void decodeBlock(const BlockIQ2_XXS& block, auto& sink, const Grids& grids) {
  const Floats scale = splatHalf(block.scale) * splat(0.125F);
  for (size_t pair = 0; pair < 8; ++pair) {
    const BlockIQ2_XXS::Part& part = block.parts[pair];
    const uint32_t word = part.signsAndScale.get();
    const auto integersOf = [&](size_t run) {
      const Bytes rows = joinRows(grids.iq2xxs[part.indices[2 * run]], grids.iq2xxs[part.indices[2 * run + 1]]);
      return withSigns(rows, signsOfRun(word, run));
    };
    sink.putPair(pair, pairOf(integersOf), oddMultiple(scale, word >> 28));
  }
}

HWY_INLINE void decodeBlock(const BlockIQ2_XS& block, auto& sink, const Grids& grids) {
  const Floats scale = splatHalf(block.scale) * splat(0.125F);
  for (size_t run = 0; run < 16; ++run) {
    const uint32_t first = block.rows[2 * run].get();
    const uint32_t second = block.rows[2 * run + 1].get();
    const Bytes rows = joinRows(grids.iq2xs[first & 511], grids.iq2xs[second & 511]);
    sink.putRun(run, withSigns(rows, completeSigns(first >> 9, second >> 9)),
                oddMultiple(scale, fieldInTurn<4>(block.partScales.data(), run)));
  }
}

HWY_INLINE void decodeBlock(const BlockIQ2_S& block, auto& sink, const Grids& grids) {
  const Floats scale = splatHalf(block.scale) * splat(0.125F);
  for (size_t run = 0; run < 16; ++run) {
    const uint32_t tops = fieldInTurn<4>(block.indexTops.data(), run);
    const Bytes rows = joinRows(grids.iq2s[block.indices[2 * run] | (tops & 3) << 8],
                                grids.iq2s[block.indices[2 * run + 1] | (tops >> 2) << 8]);
    sink.putRun(run, withSigns(rows, block.signs[run].get()),
                oddMultiple(scale, fieldInTurn<4>(block.partScales.data(), run)));
  }
}

HWY_INLINE void decodeBlock(const BlockIQ3_XXS& block, auto& sink, const Grids& grids) {
  const Floats scale = splatHalf(block.scale) * splat(0.25F);
  for (size_t part = 0; part < 8; ++part) {
    const uint32_t word = block.signsAndScales[part].get();
    const auto integersOf = [&](size_t run) {
      const Bytes rows = joinFourRows([&](size_t i) { return grids.iq3xxs[block.indices[8 * part + 4 * run + i]]; });
      return withSigns(rows, signsOfRun(word, run));
    };
    sink.putPair(part, pairOf(integersOf), oddMultiple(scale, word >> 28));
  }
}

HWY_INLINE void decodeBlock(const BlockIQ3_S& block, auto& sink, const Grids& grids) {
  const Floats scale = splatHalf(block.scale);
  for (size_t part = 0; part < 8; ++part) {
    const uint8_t* indices = &block.indices[8 * part];
    const uint32_t tops = block.indexTops[part];
    const auto rowOf = [&](size_t i) { return grids.iq3s[indices[i] | (tops << (8 - i) & 256)]; };
    const auto integersOf = [&](size_t run) {
      return withSigns(joinFourRows([&](size_t i) { return rowOf(4 * run + i); }), block.signs[2 * part + run].get());
    };
    sink.putPair(part, pairOf(integersOf), oddMultiple(scale, fieldInTurn<4>(block.partScales.data(), part)));
  }
}

/// What IQ1 adds to each coordinate of a row, in eighths: 1, or -1 if `isLowered` is 1.
HWY_INLINE uint64_t shiftOfRow(uint32_t isLowered) { return 0x0101010101010101 | -uint64_t{isLowered}; }

HWY_INLINE void decodeBlock(const BlockIQ1_S& block, auto& sink, const Grids& grids) {
  const Floats scale = splatHalf(block.scale) * splat(0.125F);
  for (size_t part = 0; part < 8; ++part) {
    const uint32_t word = block.parts[part].get();
    const Bytes shift = as<uint8_t>(splat(shiftOfRow(word >> 15)));
    const auto rowOf = [&](size_t i) { return grids.iq1[block.indices[4 * part + i] | (word >> (3 * i) & 7) << 8]; };
    sink.putPair(part, pairOf([&](size_t run) { return joinRows(rowOf(2 * run), rowOf(2 * run + 1)) + shift; }),
                 oddMultiple(scale, word >> 12 & 7));
  }
}

HWY_INLINE void decodeBlock(const BlockIQ1_M& block, auto& sink, const Grids& grids) {
  uint32_t half = 0;
  unrolled<4>([&](size_t i) { half |= uint32_t{block.scales[i].get()} >> 12 << (4 * i); });
  const Floats scale = splat(widenHalf(half) * 0.125F);
  for (size_t run = 0; run < 16; ++run) {
    const uint32_t nibbles = block.rows[run];
    const Bytes rows = joinRows(grids.iq1[block.indices[2 * run] | (nibbles & 7) << 8],
                                grids.iq1[block.indices[2 * run + 1] | (nibbles >> 4 & 7) << 8]);
    sink.putRun(run, rows + joinRows(shiftOfRow(nibbles >> 3 & 1), shiftOfRow(nibbles >> 7)),
                oddMultiple(scale, uint32_t{block.scales[run / 4].get()} >> (run % 4 * 3) & 7));
  }
}

}  // namespace tensorbits::kernels
