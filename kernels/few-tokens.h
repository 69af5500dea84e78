// For a few tokens, laying the weights out would take longer than reading them. So each row is multiplied as it lies.
#pragma once
#include "tiles.h"

typedef uint16_t Shorts __attribute__((ext_vector_type(LANES), aligned(1), may_alias));

INLINE Floats widened_lanes(const char *at, Element element) {
  if (element == BFLOAT16) return (Floats)(__builtin_convertvector(*(Shorts *)at, Words) << 16);
  return element == FLOAT16 ? __builtin_convertvector(*(Halves *)at, Floats) : *(Floats *)at;
}

// TILE_VECTORS rows of the weights at a time. Past the last row, that one is taken again.
INLINE void dot_rows(float *y, const float *x, const int tokens, Matrix weights, const Element element, size_t first,
                     size_t end) {
  const size_t inputs = weights.stride, size = bytes_of(element), whole = inputs - inputs % LANES;
  for (; first < end; first += TILE_VECTORS) {
    const char *rows[TILE_VECTORS];
    UNROLLED for (int row = 0; row < TILE_VECTORS; row++)
      rows[row] = weights.data + least(first + row, end - 1) * inputs * size;
    // The next rows are fetched meanwhile, in two steps since one may be at most a cache line.
    Ahead ahead = {rows[0] + TILE_VECTORS * inputs * size, PANEL * size / 2};
    Floats sums[FEW_TOKENS][TILE_VECTORS] = {0};
    for (size_t column = 0; column < whole; column += LANES) {
      fetch(&ahead);
      fetch(&ahead);
      UNROLLED for (int row = 0; row < TILE_VECTORS; row++) {
        const Floats weight = widened_lanes(rows[row] + column * size, element);
        UNROLLED for (int token = 0; token < tokens; token++)
          sums[token][row] += weight * *(Floats *)(x + token * inputs + column);
      }
    }
    UNROLLED for (int token = 0; token < tokens; token++) {
      UNROLLED for (int row = 0; row < TILE_VECTORS; row++) {
        float sum = sum_of_lanes(sums[token][row]);
        _Pragma("nounroll") for (size_t column = whole; column < inputs; column++)
          sum += x[token * inputs + column] * widened(rows[row] + column * size, element);
        y[token * weights.rows + least(first + row, end - 1)] = sum;
      }
    }
  }
}

// The columns of y from `first` up to `end`.
static void multiply_few(float *y, const float *x, size_t tokens, Matrix weights, size_t first, size_t end) {
  UNROLLED for (int count = 1; count <= FEW_TOKENS; count++) {
    if (tokens != (size_t)count) continue;
    if (weights.element == BFLOAT16) dot_rows(y, x, count, weights, BFLOAT16, first, end);
    if (weights.element == FLOAT16) dot_rows(y, x, count, weights, FLOAT16, first, end);
    if (weights.element == FLOAT32) dot_rows(y, x, count, weights, FLOAT32, first, end);
  }
}
