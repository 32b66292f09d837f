#pragma once

#include "compute/query_batch.h"

// Products with CSR and block-sparse rows, straight from their arrays.
namespace tensorbits {

bool hasCompressedProducts(const Scoring& scoring);

Status multiplyCompressedRows(Scoring& scoring, ScoreSink& sink);

}  // namespace tensorbits
