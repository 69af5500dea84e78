// The two steps of every product here: lay a panel of a matrix out as float32, and multiply a few rows by it.
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("clang loop unroll(full)")

// A tile's sums fill three quarters of the processor's vector registers.
#define TILE_ROWS 6
#ifdef __AVX512F__
#define LANES 16
#define TILE_VECTORS 4
#define FEW_TOKENS 6
#define FIRST_HALVES 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define SECOND_HALVES 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#else
#define LANES 8
#define TILE_VECTORS 2
#define FEW_TOKENS 4
#define FIRST_HALVES 0, 8, 1, 9, 2, 10, 3, 11
#define SECOND_HALVES 4, 12, 5, 13, 6, 14, 7, 15
#endif
#define PANEL (LANES * TILE_VECTORS)
#define CACHE_LINE 64

// A checkpoint's tensors may start at any byte.
typedef float Floats __attribute__((ext_vector_type(LANES), aligned(1), may_alias));
typedef int32_t Words __attribute__((ext_vector_type(LANES), aligned(1), may_alias));
typedef _Float16 Halves __attribute__((ext_vector_type(LANES), aligned(1), may_alias));

// ONNX's numbers for them.
typedef enum { FLOAT32 = 1, FLOAT16 = 10, BFLOAT16 = 16 } Element;

// `stride` counts the elements from one row to the next.
typedef struct {
  const char *data;
  Element element;
  size_t rows, stride;
} Matrix;

// Memory that will soon be needed, and is fetched a step for each column that is worked on. It may point anywhere.
typedef struct {
  const char *at;
  size_t step;
} Ahead;

INLINE void fetch(Ahead *ahead) {
  __builtin_prefetch(ahead->at, 0, 2);
  ahead->at += ahead->step;
}

INLINE size_t least(size_t a, size_t b) { return a < b ? a : b; }
INLINE size_t round_up(size_t count, size_t step) { return (count + step - 1) / step * step; }
INLINE size_t bytes_of(Element element) { return element == FLOAT32 ? 4 : 2; }

INLINE float widened(const char *at, Element element) {
  float value = 0;
  _Float16 half;
  if (element == FLOAT32) memcpy(&value, at, 4);
  if (element == BFLOAT16) memcpy((char *)&value + 2, at, 2);
  if (element != FLOAT16) return value;
  memcpy(&half, at, 2);
  return half;
}

INLINE float sum_of_lanes(Floats values) {
  _Pragma("clang fp reassociate(on)") float sum = 0;
  UNROLLED for (int lane = 0; lane < LANES; lane++) sum += values[lane];
  return sum;
}

// Interleaving the first half of the rows with the second, once for each bit of LANES, transposes them.
INLINE void transpose(Words square[LANES]) {
  UNROLLED for (int bit = 1; bit < LANES; bit *= 2) {
    Words next[LANES];
    UNROLLED for (int row = 0; row < LANES / 2; row++) {
      next[2 * row] = __builtin_shufflevector(square[row], square[row + LANES / 2], FIRST_HALVES);
      next[2 * row + 1] = __builtin_shufflevector(square[row], square[row + LANES / 2], SECOND_HALVES);
    }
    UNROLLED for (int row = 0; row < LANES; row++) square[row] = next[row];
  }
}

// Writes `depth` columns of LANES rows as `depth` vectors, PANEL floats apart.
INLINE void lay_out_lanes(float *panel, const char *from, size_t row_bytes, Element element, size_t depth,
                          Ahead *ahead) {
  // bfloat16 is transposed in pairs, since it is just the upper half of a float32.
  const size_t step = element == BFLOAT16 ? 2 * LANES : LANES;
  for (size_t column = 0; column < depth; column += step) {
    Words square[LANES];
    UNROLLED for (int row = 0; row < LANES; row++) {
      const char *at = from + row * row_bytes + column * bytes_of(element);
      square[row] = element == FLOAT16 ? (Words)__builtin_convertvector(*(Halves *)at, Floats) : *(Words *)at;
    }
    UNROLLED for (size_t done = 0; done < step; done += TILE_VECTORS) fetch(ahead);
    transpose(square);
    UNROLLED for (int index = 0; index < LANES; index++) {
      if (element == BFLOAT16) {
        *(Words *)(panel + (column + 2 * index) * PANEL) = square[index] << 16;
        *(Words *)(panel + (column + 2 * index + 1) * PANEL) = square[index] & ~0xffff;
      } else {
        *(Words *)(panel + (column + index) * PANEL) = square[index];
      }
    }
  }
}

// panel[column][row] = matrix[first_row + row][first_column + column], with zeros past the matrix's last row.
static void lay_out(float *panel, Matrix matrix, size_t first_row, size_t first_column, size_t depth, Ahead ahead) {
  const size_t size = bytes_of(matrix.element), row_bytes = matrix.stride * size;
  for (size_t row = 0; row < PANEL; row += LANES) {
    const char *from = matrix.data + (first_row + row) * row_bytes + first_column * size;
    const size_t whole = first_row + row + LANES <= matrix.rows ? depth - depth % (2 * LANES) : 0;
    if (matrix.element == BFLOAT16) lay_out_lanes(panel + row, from, row_bytes, BFLOAT16, whole, &ahead);
    if (matrix.element == FLOAT16) lay_out_lanes(panel + row, from, row_bytes, FLOAT16, whole, &ahead);
    if (matrix.element == FLOAT32) lay_out_lanes(panel + row, from, row_bytes, FLOAT32, whole, &ahead);
    for (size_t column = whole; column < depth; column++) {
      float *to = panel + column * PANEL + row;
      *(Floats *)to = 0;
      for (size_t lane = 0; lane < LANES && first_row + row + lane < matrix.rows; lane++)
        to[lane] = widened(from + lane * row_bytes + column * size, matrix.element);
    }
  }
}

INLINE void add_rows(float *sums, size_t sums_stride, const float *x, size_t x_stride, const int rows,
                     const float *panel, size_t depth, Ahead ahead) {
  Floats tile[TILE_ROWS][TILE_VECTORS] = {0};
  _Pragma("clang loop unroll_count(4)") for (size_t column = 0; column < depth; column++) {
    fetch(&ahead);
    UNROLLED for (int row = 0; row < rows; row++) {
      UNROLLED for (int vector = 0; vector < TILE_VECTORS; vector++)
        tile[row][vector] += x[row * x_stride + column] * ((Floats *)(panel + column * PANEL))[vector];
    }
  }
  UNROLLED for (int row = 0; row < rows; row++) {
    UNROLLED for (int vector = 0; vector < TILE_VECTORS; vector++)
      ((Floats *)(sums + row * sums_stride))[vector] += tile[row][vector];
  }
}

// sums[rows][PANEL] += x[rows][depth] × panel[depth][PANEL], for up to TILE_ROWS rows.
static void add_tile(float *sums, size_t sums_stride, const float *x, size_t x_stride, size_t rows, const float *panel,
                     size_t depth, Ahead ahead) {
  // Each count of rows gets code of its own, which keeps its sums in registers.
  UNROLLED for (int count = 1; count <= TILE_ROWS; count++) {
    if (rows == (size_t)count) add_rows(sums, sums_stride, x, x_stride, count, panel, depth, ahead);
  }
}
