#include "sparse/entry_values.h"

#include "convert/converter.h"
#include "core/bytes.h"
#include "elements/element_writer.h"
#include "elements/window.h"

namespace tensorbits {
namespace {

/// All the values, in memory.
class Values {
 public:
  Values(const Operand& values, const uint8_t* elements, size_t blockElements)
      : values_(values), elements_(elements), size_(values.elementSize()), blockElements_(blockElements) {}

  /// Element `offset` of the blocks of entries that share a position, added up.
  Status sum(std::span<const Entry> entries, size_t offset, uint64_t& total) const {
    total = patternOf(entries[0], offset);
    if (values_.dtype.isInteger()) return sumIntegers(entries, offset, total);
    for (const Entry& entry : entries.subspan(1)) TB_TRY(addTo(total, patternOf(entry, offset)));
    return {};
  }

  /// Copies the values of entries that have one each.
  [[gnu::noinline]] void gather(std::span<const Entry> entries, uint8_t* out) const {
    kernels::withElementSize(size_, [=, elements = elements_]<size_t kSize>() {
      for (size_t i = 0; i < entries.size(); ++i)
        std::memcpy(out + i * kSize, elements + size_t{entries[i].source} * kSize, kSize);
    });
  }

 private:
  size_t indexOf(const Entry& entry, size_t offset) const { return entry.source * blockElements_ + offset; }

  uint64_t patternOf(const Entry& entry, size_t offset) const {
    uint64_t pattern = 0;
    kernels::copyShort(kernels::bytesOf(&pattern), elements_ + indexOf(entry, offset) * size_, size_);
    return pattern;
  }

  /// Only the whole sum has to fit: steps that wrap around and back would give the same.
  Status sumIntegers(std::span<const Entry> entries, size_t offset, uint64_t& total) const {
    const DType dtype = values_.dtype;
    const uint64_t sign = dtype.isSigned() ? uint64_t{1} << (8 * size_ - 1) : 0;
    __int128 sum = 0;
    for (const Entry& entry : entries) sum += static_cast<__int128>(patternOf(entry, offset) ^ sign) - sign;
    total = static_cast<uint64_t>(sum);
    if (sum >= lowestOf(dtype) && sum <= highestOf(dtype)) return {};
    return values_.refuseValue(
        ErrorCode::kValue, static_cast<int64_t>(indexOf(entries[0], offset)),
        "the {} values at its position to have a sum that {} holds. cast() them to a wider dtype", entries.size(),
        dtype);
  }

  /// float64 has over twice the digits of any other float, so rounding its sum again is the same as rounding once.
  Status addTo(uint64_t& total, uint64_t term) const {
    const DType dtype = values_.dtype;
    if (dtype == kBool) {
      total = (total | term) != 0 ? 1 : 0;
    } else if (dtype == kFloat32) {
      total = std::bit_cast<uint32_t>(kernels::loadAt<float>(&total) + kernels::loadAt<float>(&term));
    } else if (dtype == kFloat64) {
      total = std::bit_cast<uint64_t>(std::bit_cast<double>(total) + std::bit_cast<double>(term));
    } else {
      const double sum = decodeScalar(total, dtype) + decodeScalar(term, dtype);
      return encodeScalar(Scalar::ofDouble(sum), dtype, "a sum of values", total);
    }
    return {};
  }

  const Operand& values_;
  const uint8_t* elements_;
  size_t size_;
  size_t blockElements_;
};

}  // namespace

Status writeEntryValues(std::span<const Entry> entries, int64_t distinct, const Operand& values, int64_t blockElements,
                        Output& result) {
  const int64_t total = distinct * blockElements;
  Appender sorted;
  TB_TRY(sorted.open(result, values.layoutAs({&total, 1}), values.window(values.elementSize())));
  ElementWindow all(values, values.dtype, 0);
  TB_TRY(all.reserve(values.count));
  const auto block = static_cast<size_t>(blockElements);
  const Values given(values, all.at(0, static_cast<size_t>(values.count)), block);

  const auto isRepeated = [&](size_t i) {
    return i + 1 < entries.size() && entries[i].position == entries[i + 1].position;
  };
  for (size_t i = 0, count = 0; i < entries.size(); i += count) {
    count = block == 1 && distinct == std::ssize(entries) ? std::min(sorted.capacity(), entries.size() - i) : 0;
    while (block == 1 && count < sorted.capacity() && i + count < entries.size() && !isRepeated(i + count)) ++count;
    if (count > 0) {
      given.gather(entries.subspan(i, count), sorted.reserve(count));
      sorted.commit(count);
      continue;
    }
    while (isRepeated(i + count++)) continue;
    for (size_t offset = 0; offset < block; ++offset) {
      uint64_t sum = 0;
      TB_TRY(given.sum(entries.subspan(i, count), offset, sum));
      sorted.append(sum);
    }
  }
  sorted.flush();
  return {};
}

}  // namespace tensorbits
