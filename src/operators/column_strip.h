#pragma once

#include "elements/operand.h"

// Some columns of a matrix, as a matrix of their own. Offsets count bytes of the strip.
namespace tensorbits {

/// `count` of a matrix's `total` columns, from `first`.
struct Columns {
  int64_t total;
  int64_t first;
  int64_t count;
};

class StripInput final : public Input {
 public:
  /// `matrix` is plain.
  StripInput(const Operand& matrix, const Columns& columns) : matrix_(matrix), columns_(columns) {}

  int64_t size() const override;
  const uint8_t* read(int64_t offset, size_t length, uint8_t* scratch) override;
  size_t windowBytes() const override { return matrix_.windowBytes(); }

 private:
  const Operand& matrix_;
  const Columns& columns_;
};

class StripOutput final : public Output {
 public:
  /// `matrix` is allocated, and has plain elements of `size` bytes.
  StripOutput(Output& matrix, size_t size, const Columns& columns) : matrix_(matrix), size_(size), columns_(columns) {}

  Status allocate(const Layout& /*layout*/, int64_t /*size*/) override { return {}; }
  void write(int64_t offset, const uint8_t* bytes, size_t length) override;

 private:
  Output& matrix_;
  size_t size_;
  const Columns& columns_;
};

}  // namespace tensorbits
