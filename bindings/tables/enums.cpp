#include "enums.h"

#include <cstdio>

#include "../host.h"
#include "tensorbits/tensorbits.h"

// A switch that lacks one of its enumerators does not compile.
namespace tensorbits::bindings {
namespace {

const char* nameOf(BitOrder value) {
  switch (value) {
    case BitOrder::kLsb:
      return "lsb";
    case BitOrder::kMsb:
      return "msb";
    case BitOrder::kMindSpore:
      return "mindspore";
    case BitOrder::kMipi:
      return "mipi";
    case BitOrder::kGigE:
      return "gige";
  }
  return nullptr;
}

const char* nameOf(ByteOrder value) {
  switch (value) {
    case ByteOrder::kLittle:
      return "little";
    case ByteOrder::kBig:
      return "big";
  }
  return nullptr;
}

const char* nameOf(Overflow value) {
  switch (value) {
    case Overflow::kRefuse:
      return "throw";
    case Overflow::kClamp:
      return "clamp";
    case Overflow::kWrap:
      return "wrap";
  }
  return nullptr;
}

const char* nameOf(ZeroSize value) {
  switch (value) {
    case ZeroSize::kReject:
      return "reject";
    case ZeroSize::kCopy:
      return "copy";
    case ZeroSize::kLiteral:
      return "literal";
  }
  return nullptr;
}

const char* nameOf(LevelFormat value) {
  switch (value) {
    case LevelFormat::kDense:
      return "dense";
    case LevelFormat::kCsr:
      return "csr";
  }
  return nullptr;
}

const char* nameOf(EpsMode value) {
  switch (value) {
    case EpsMode::kInsideSqrt:
      return "inside_sqrt";
    case EpsMode::kOutsideSqrt:
      return "outside_sqrt";
  }
  return nullptr;
}

const char* nameOf(OutputName value) {
  switch (value) {
    case OutputName::kCodes:
      return "codes";
    case OutputName::kScale:
      return "scale";
    case OutputName::kZeroPoint:
      return "zeroPoint";
    case OutputName::kOffset:
      return "offset";
    case OutputName::kCodebook:
      return "codebook";
    case OutputName::kGroupIndex:
      return "groupIndex";
    case OutputName::kSegments:
      return "segments";
    case OutputName::kIndices:
      return "indices";
    case OutputName::kShape:
      return "shape";
    case OutputName::kLengths:
      return "lengths";
    case OutputName::kFrames:
      return "frames";
    case OutputName::kScores:
      return "scores";
    case OutputName::kHistogram:
      return "histogram";
  }
  return nullptr;
}

const char* nameOf(Reply value) {
  switch (value) {
    case Reply::kShape:
      return "shape";
    case Reply::kDType:
      return "dtype";
    case Reply::kGgmlType:
      return "ggmlType";
    case Reply::kAxis:
      return "axis";
    case Reply::kBlockSize:
      return "blockSize";
    case Reply::kBlockShape:
      return "blockShape";
    case Reply::kGroupsFollowEntries:
      return "groupsFollowEntries";
    case Reply::kSizes:
      return "sizes";
    case Reply::kFormats:
      return "formats";
    case Reply::kTraversalOrder:
      return "traversalOrder";
    case Reply::kBlockMap:
      return "blockMap";
    case Reply::kFill:
      return "fill";
    case Reply::kSummary:
      return "summary";
  }
  return nullptr;
}

const char* nameOf(Metric value) {
  switch (value) {
    case Metric::kDot:
      return "dot";
    case Metric::kCosine:
      return "cosine";
    case Metric::kEuclidean:
      return "euclidean";
    case Metric::kHamming:
      return "hamming";
  }
  return nullptr;
}

const char* nameOf(ErrorCode value) {
  switch (value) {
    case ErrorCode::kOk:
      return "OK";
    case ErrorCode::kArgument:
      return "ARGUMENT";
    case ErrorCode::kDType:
      return "DTYPE";
    case ErrorCode::kShape:
      return "SHAPE";
    case ErrorCode::kValue:
      return "VALUE";
    case ErrorCode::kIndex:
      return "INDEX";
    case ErrorCode::kFormat:
      return "FORMAT";
    case ErrorCode::kState:
      return "STATE";
    case ErrorCode::kLimit:
      return "LIMIT";
    case ErrorCode::kIo:
      return "IO";
  }
  return nullptr;
}

const char* nameOf(Allocation value) {
  switch (value) {
    case Allocation::kRefused:
      return "refused";
    case Allocation::kFresh:
      return "fresh";
    case Allocation::kCallersOwn:
      return "callersOwn";
  }
  return nullptr;
}

template <class Enum>
void printNames(const char* list) {
  std::printf("export const %s = [", list);
  for (int value = 0; const char* name = nameOf(static_cast<Enum>(value)); ++value)
    std::printf("%s'%s'", value == 0 ? "" : ", ", name);
  std::puts("] as const;");
}

}  // namespace

void printEnums() {
  printNames<BitOrder>("BIT_ORDERS");
  printNames<ByteOrder>("BYTE_ORDERS");
  printNames<Overflow>("OVERFLOWS");
  printNames<ZeroSize>("ZERO_SIZES");
  printNames<LevelFormat>("LEVEL_FORMATS");
  printNames<EpsMode>("EPS_MODES");
  printNames<OutputName>("OUTPUT_NAMES");
  std::printf("export const OUTPUTS_PER_LEVEL = %d;\n", kOutputsPerLevel);
  printNames<Reply>("REPLIES");
  printNames<Metric>("METRICS");
  printNames<ErrorCode>("STATUS_CODES");
  printNames<Allocation>("ALLOCATIONS");
}

}  // namespace tensorbits::bindings
