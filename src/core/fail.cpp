#include "core/fail.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/dims.h"
#include "core/dtype_table.h"
#include "core/number_text.h"

namespace tensorbits {
namespace {

class Message {
 public:
  const char* text() const { return text_.data(); }

  void add(char letter) {
    if (length_ + 1 < text_.size()) text_[length_++] = letter;
  }

  void add(const MessagePart& part) {
    switch (part.type) {
      case MessagePart::Type::kText:
        return addText(static_cast<const char*>(part.object));
      case MessagePart::Type::kInteger:
        return addInteger(part.integer);
      case MessagePart::Type::kScalar:
        return addScalar(*static_cast<const Scalar*>(part.object));
      case MessagePart::Type::kDType:
        return addDType(*static_cast<const DType*>(part.object));
      case MessagePart::Type::kList:
        return addList(*static_cast<const IntList*>(part.object));
      case MessagePart::Type::kPosition:
        return addPosition(*static_cast<const Position*>(part.object));
    }
  }

 private:
  void addText(const char* text) {
    while (*text != 0) add(*text++);
  }

  void addScalar(Scalar scalar) {
    const auto number = std::bit_cast<double>(scalar.pattern);
    if (scalar.dtype.isFloat() && !std::isfinite(number)) {
      return addText(std::isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity");
    }
    if (scalar.dtype.isFloat()) return addText(textOf(number).data());
    const bool isNegative = scalar.dtype.isSigned() && static_cast<int64_t>(scalar.pattern) < 0;
    if (isNegative) add('-');
    addDigits(isNegative ? 0 - scalar.pattern : scalar.pattern);
  }

  void addDigits(uint64_t value) {
    uint64_t place = 1;
    while (value / place >= 10) place *= 10;
    for (; place > 0; place /= 10) add(static_cast<char>('0' + value / place % 10));
  }

  void addInteger(int64_t value) { addScalar(Scalar::ofInt64(value)); }

  void addDType(DType dtype) {
    if (const NamedDType* row = findNamedDType(dtype)) return addText(row->name);
    if (!dtype.isInteger()) return addText("unknown");
    addText(dtype.isSigned() ? "int" : "uint");
    addInteger(dtype.bits);
  }

  void addList(IntList list) {
    add('[');
    for (size_t i = 0; i < list.size(); ++i) {
      if (i > 0) addText(", ");
      addInteger(list[i]);
    }
    add(']');
  }

  void addPosition(Position position) {
    addText("index ");
    addInteger(position.index);
    if (position.shape.size() < 2) return;
    Dims coordinates(position.shape);
    for (size_t axis = coordinates.size(); axis-- > 0; position.index /= position.shape[axis]) {
      coordinates[axis] = position.index % position.shape[axis];
    }
    add(' ');
    addList(coordinates);
  }

  std::array<char, Status::kMessageCapacity> text_{};
  size_t length_ = 0;
};

}  // namespace

Status::Status(ErrorCode code, const char* message) : failure_(new Failure()) {
  failure_->code = code;
  std::memcpy(failure_->message.data(), message, std::min(std::strlen(message), kMessageCapacity - 1));
}

void Status::release(Failure* failure) { delete failure; }

Status failWith(ErrorCode code, const char* pattern, const MessagePart* parts) {
  Message message;
  for (; *pattern != 0; ++pattern) {
    if (pattern[0] == '{' && pattern[1] == '}') {
      message.add(*parts++);
      ++pattern;
    } else {
      message.add(*pattern);
    }
  }
  return {code, message.text()};
}

}  // namespace tensorbits
