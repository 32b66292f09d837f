#pragma once

#include "fixtures.h"

// Slow and obvious versions of what the library does. They share no code with it.
namespace tensorbits::testing::reference {

/// Writes a bit at a time. With `junk`, spare bits and padding are ones and the last row's padding is left off.
/// Some tensors with a `bitOffset` then get further bytes.
Bytes store(const Sample& sample, bool junk);
Codes load(const Bytes& bytes, const Sample& description);

__int128_t integerOf(uint64_t code, DType dtype);
double numberOf(uint64_t code, DType dtype);
/// Integers wrap. Small floats are found by a search among all their codes.
uint64_t codeOf(double number, DType dtype, bool saturate = true);

Ints coordinatesOf(int64_t index, const Ints& shape);
int64_t indexOf(const Ints& coordinates, const Ints& shape);

Sample transpose(const Sample& tensor, const Ints& permutation);

/// Nothing if the metadata is unsound.
std::optional<Sample> densify(const SparseSample& sparse);
/// `layout` has the levels' formats and sizes, the orders and the fill.
SparseSample sparsify(const Sample& dense, SparseSample layout);

}  // namespace tensorbits::testing::reference
