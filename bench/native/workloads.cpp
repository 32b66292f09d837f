#include <benchmark/benchmark.h>

#include <random>
#include <vector>

#include "tensorbits/tensorbits.h"

// The native library on 4096 x 4096 elements, into memory that is already there, beside a plain copy.
namespace tensorbits {
namespace {

constexpr int64_t kSide = 4096;
constexpr size_t kCount = kSide * kSide;
constexpr std::array<int64_t, 2> kShape{kSide, kSide};

/// Seeded data that every dtype can take: its bytes are below 16, and one word in ten is not zero.
const std::vector<uint32_t>& words() {
  static const std::vector<uint32_t> data = [] {
    std::mt19937 random(1);
    std::vector<uint32_t> made(kCount);
    for (uint32_t& word : made) word = random() % 10 == 0 ? (random() & 0x0f0f0f0f) | 0x08000000 : 0;
    return made;
  }();
  return data;
}

/// Times `operation(tensor, result)` on a square tensor of `dtype`.
template <class Operation>
void time(benchmark::State& state, DType dtype, Operation operation) {
  MemoryInput input(words().data(), kCount / 8 * dtype.bits);
  const TensorView tensor{&input, dtype, IntList(kShape)};
  TensorBuffer first;
  if (const Status status = operation(tensor, first); !status.ok()) return state.SkipWithError(status.message());
  std::vector<uint8_t> destination(first.bytes().size());
  for ([[maybe_unused]] auto round : state) {
    TensorBuffer result{std::span(destination)};
    benchmark::DoNotOptimize(operation(tensor, result).ok());
  }
  state.SetItemsProcessed(state.iterations() * kSide * kSide);
}

void copyFloats(benchmark::State& state) {
  time(state, kFloat32,
       [](const TensorView& tensor, Output& result) { return reshape(tensor, kShape, ZeroSize::kReject, result); });
}

void unpackWidth(benchmark::State& state) { time(state, uintType(static_cast<size_t>(state.range(0))), unpack); }

void packWidth(benchmark::State& state) {
  const DType dtype = uintType(static_cast<size_t>(state.range(0)));
  time(state, kUint8, [dtype](const TensorView& tensor, Output& result) { return pack(tensor, dtype, {}, result); });
}

void transposeFloats(benchmark::State& state) {
  time(state, kFloat32,
       [](const TensorView& tensor, Output& result) { return transpose(tensor, std::nullopt, result); });
}

void castFloat16(benchmark::State& state) {
  time(state, kFloat16, [](const TensorView& tensor, Output& result) { return cast(tensor, kFloat32, {}, result); });
}

void dequantizeInt4(benchmark::State& state) {
  const std::vector<float> scales(kCount / 32, 0.5F);
  const std::array<int64_t, 2> shape{kSide, kSide / 32};
  MemoryInput input(scales.data(), scales.size() * sizeof(float));
  const Quantization quantization{.scale = {&input, kFloat32, IntList(shape)}, .grouping = {.blockSize = 32}};
  time(state, intType(4),
       [&](const TensorView& tensor, Output& result) { return dequantize(tensor, quantization, kFloat32, result); });
}

/// Puts the codes where they are timed, and the parameters aside.
class AllParts final : public AnyBuffer {
 public:
  explicit AllParts(TensorBuffer& codes) : codes_(codes) {}
  TensorBuffer& part(Part part, size_t level) override {
    return part == Part::kCodes ? codes_ : AnyBuffer::part(part, level);
  }

 private:
  TensorBuffer& codes_;
};

void quantizeInt8(benchmark::State& state) {
  time(state, kFloat32, [](const TensorView& tensor, TensorBuffer& result) {
    AllParts parts(result);
    return quantize(tensor, kInt8, {.grouping = {.axis = 0}}, parts);
  });
}

void normalizeRows(benchmark::State& state) {
  static constexpr std::array<int64_t, 1> kAxes{1};
  time(state, kFloat32, [](const TensorView& tensor, Output& result) { return mvn(tensor, {kAxes}, result); });
}

void densifyRows(benchmark::State& state) {
  std::vector<uint32_t> segments{0};
  std::vector<uint32_t> indices;
  for (size_t i = 0; i < kCount; ++i) {
    if (words()[i] != 0) indices.push_back(i % kSide);
    if ((i + 1) % kSide == 0) segments.push_back(static_cast<uint32_t>(indices.size()));
  }
  MemoryInput segmentInput(segments.data(), 4 * segments.size());
  MemoryInput indexInput(indices.data(), 4 * indices.size());
  MemoryInput valueInput(words().data(), 4 * indices.size());
  const std::array levels{SparseLevel{LevelFormat::kDense, kSide},
                          SparseLevel{LevelFormat::kCsr, kSide, {&segmentInput, kUint32}, {&indexInput, kUint32}}};
  time(state, kFloat32, [&](const TensorView& /*unused*/, Output& result) {
    return densify(SparseTensor{{&valueInput, kFloat32}, levels}, result);
  });
}

BENCHMARK(copyFloats);
BENCHMARK(unpackWidth)->Arg(1)->Arg(3)->Arg(4)->Arg(12)->Arg(27);
BENCHMARK(packWidth)->Arg(4)->Arg(5);
BENCHMARK(densifyRows);
BENCHMARK(transposeFloats);
BENCHMARK(castFloat16);
BENCHMARK(dequantizeInt4);
BENCHMARK(quantizeInt8);
BENCHMARK(normalizeRows);

}  // namespace
}  // namespace tensorbits
