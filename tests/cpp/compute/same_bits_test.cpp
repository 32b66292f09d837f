#include "ggml/ggml_reference.h"
#include "support/expect.h"

// The properties hold results to plain arithmetic. This holds every build to the same last bits: the native suites run
// it, and tests/js/compute/same-bits.test.mjs makes the same calls on the module that ships and reads the hashes here.
// A change to the order of a sum changes them.
namespace tensorbits::testing {
namespace {

constexpr int64_t kRows = 9;
constexpr int64_t kColumns = 768;

/// Bit 6 is clear in each, which keeps floats finite.
Bytes bytesFrom(uint32_t state, int64_t count) {
  Bytes bytes(static_cast<size_t>(count));
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>((state = state * 1664525 + 1013904223) >> 24 & 0xbf);
  return bytes;
}

std::vector<float> floatsFrom(uint32_t state, int64_t count) {
  std::vector<float> floats;
  for (const uint8_t byte : bytesFrom(state, count)) floats.push_back(static_cast<float>((byte - 90) / 70.0));
  return floats;
}

/// FNV-1a of one and of six vectors' products, cosines and distances, and of the mean and the deviation.
uint32_t hashOfResults(const AnyTensor& table) {
  uint32_t hash = 0x811c9dc5;
  const auto add = [&hash](std::span<const uint8_t> bytes) {
    for (const uint8_t byte : bytes) hash = (hash ^ byte) * 0x01000193;
  };
  for (const int64_t count : {1, 6}) {
    const std::vector<float> x = floatsFrom(3, count * kColumns);
    for (const Metric metric : {Metric::kDot, Metric::kCosine, Metric::kEuclidean}) {
      TensorBuffer scores;
      EXPECT_TRUE(succeeds(nearest(SpanTensor(x, {count, kColumns}), table, {.metric = metric}, discard, scores)));
      add(scores.bytes());
    }
  }
  Summary summary;
  EXPECT_TRUE(succeeds(summarize(table, summary)));
  add(std::bit_cast<std::array<uint8_t, 16>>(std::array{summary.mean, summary.deviation}));
  return hash;
}

uint32_t hashOfBlocks(GgmlType type) {
  const reference::BlockFormat format = reference::blockFormat(type);
  const Bytes bytes =
      bytesFrom(1, kRows * kColumns / static_cast<int64_t>(format.values) * static_cast<int64_t>(format.bytes));
  MemoryInput input(bytes.data(), bytes.size());
  return hashOfResults({.codes = {&input, kUint8, std::array{kRows, kColumns}}, .ggmlType = type});
}

uint32_t hashOfCodes(DType dtype) {
  const Bytes bytes = bytesFrom(1, kRows * kColumns * dtype.bits / 8);
  const std::vector<float> scales = floatsFrom(2, kRows * kColumns / 32);
  const SpanTensor scale(scales, {kRows, kColumns / 32});
  Quantization quantization{.scale = scale, .grouping = {.blockSize = 32}};
  if (!dtype.isSigned()) quantization.offset = scale;
  return hashOfResults({SpanTensor(bytes, {kRows, kColumns}, dtype), quantization});
}

TEST(Compute, GivesTheSameBitsOnEveryPlatform) {
  const std::vector<float> floats = floatsFrom(1, kRows * kColumns);
  const SpanTensor dense(floats, {kRows, kColumns});
  SparseBuffer sparse;
  ASSERT_TRUE(succeeds(sparsify(dense, {}, sparse)));
  EXPECT_EQ(hashOfResults(dense), 0x9d1286afU);            // float32
  EXPECT_EQ(hashOfResults(sparse.view()), 0x782a536bU);    // csr
  EXPECT_EQ(hashOfCodes(intType(4)), 0x7fa51bb1U);         // int4
  EXPECT_EQ(hashOfCodes(uintType(4)), 0x76c6a998U);        // uint4
  EXPECT_EQ(hashOfCodes(kInt8), 0xa4635952U);              // int8
  EXPECT_EQ(hashOfCodes(kNF4), 0xeb1de9eaU);               // nf4
  EXPECT_EQ(hashOfBlocks(GgmlType::kQ4_0), 0xb9c1b692U);   // Q4_0
  EXPECT_EQ(hashOfBlocks(GgmlType::kQ4_K), 0xf9201238U);   // Q4_K
  EXPECT_EQ(hashOfBlocks(GgmlType::kQ6_K), 0x9e514004U);   // Q6_K
  EXPECT_EQ(hashOfBlocks(GgmlType::kMXFP4), 0x65160585U);  // MXFP4
}

}  // namespace
}  // namespace tensorbits::testing
