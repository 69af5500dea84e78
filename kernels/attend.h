// Attention under any mask. It takes the keys a stretch at a time, and leaves out each tile that the mask hides whole.
#pragma once
#include "tiles.h"

#define STRETCH 64
// What the mask adds to a hidden score, as in graph/attention.ts.
#define HIDDEN -1e30f

// Keys and values are [count][kv_heads][head_size].
typedef struct {
  const float *keys, *values;
  size_t count;
} Tokens;

typedef struct {
  // Both are [queries][heads][head_size].
  float *mixed;
  const float *query;
  Tokens past, fresh;
  // [mask_heads][queries][past.count + fresh.count], where mask_heads is 1 or heads.
  const float *mask;
  size_t queries, heads, kv_heads, head_size, mask_heads, parts;
  float scale;
  // Each part has `scratch_bytes` of it.
  char *scratch;
} Attention;

// One head of one query: its softmax so far, with weights that are relative to the highest score so far.
typedef struct {
  Floats total;
  const float *mask;
  float highest;
} Row;

// So many rows meet a stretch of keys once it is laid out.
#define MOST_ROWS 384

INLINE size_t scratch_bytes(size_t head_size) {
  return 2 * (MOST_ROWS + STRETCH) * round_up(head_size, PANEL) * sizeof(float);
}

// e to the x, for x up to 0, to about one part in ten million. Far below 0 it is 0, since denormals are slow.
INLINE Floats exponential(Floats x) {
  const Words vanishes = x < -60.0f;
  x = (Floats)((Words)x & ~vanishes);
  // x = twos × ln 2 + rest. The logarithm comes in two parts, of which the first multiplies exactly.
  const Floats twos = __builtin_elementwise_roundeven(x * 1.44269504f);
  const Floats rest = x - twos * 0.693359375f + twos * 2.12194440e-4f;
  Floats series = 1.0f / 5040;
  const float terms[] = {1.0f / 720, 1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1, 1};
  UNROLLED for (int term = 0; term < 7; term++) series = series * rest + terms[term];
  const Floats power = (Floats)((__builtin_convertvector(twos, Words) + 127) << 23);
  return (Floats)((Words)(series * power) & ~vanishes);
}

// Starts a tile's scores from its mask, and tells whether any of them is seen.
INLINE int start_scores(float scores[][STRETCH], const Row *rows, size_t count, size_t first, size_t width) {
  Words seen = 0;
  for (size_t row = 0; row < count; row++) {
    const float *mask = rows[row].mask + first;
    if (width == STRETCH) memcpy(scores[row], mask, sizeof scores[row]);
    else for (size_t at = 0; at < STRETCH; at++) scores[row][at] = at < width ? mask[at] : HIDDEN;
    UNROLLED for (int at = 0; at < STRETCH; at += LANES) seen |= *(Floats *)(scores[row] + at) > HIDDEN;
  }
  return __builtin_reduce_or(seen);
}

// Turns a row's scores into weights. A new highest score shrinks all that the row has gathered.
INLINE void weigh(float scores[STRETCH], Row *row, float *gathered, size_t padded) {
  Floats highs = row->highest;
  UNROLLED for (int at = 0; at < STRETCH; at += LANES) {
    const Floats next = *(Floats *)(scores + at);
    highs = next > highs ? next : highs;
  }
  if (__builtin_reduce_or(highs > row->highest)) {
    const float highest = __builtin_reduce_max(highs);
    const Floats shrink = exponential((Floats)(row->highest - highest));
    for (size_t at = 0; at < padded; at += LANES) *(Floats *)(gathered + at) *= shrink;
    row->total *= shrink;
    row->highest = highest;
  }
  const float highest = row->highest;
  Floats total = row->total;
  UNROLLED for (int at = 0; at < STRETCH; at += LANES) {
    *(Floats *)(scores + at) = exponential(*(Floats *)(scores + at) - highest);
    total += *(Floats *)(scores + at);
  }
  row->total = total;
}

// The rows that share one key-value head, and room for their work. Every vector is `padded` floats long.
typedef struct {
  Row rows[MOST_ROWS];
  size_t count, kv_head, padded;
  float *queries, *gathered, *keys, *values;
} Block;

INLINE Ahead nothing_ahead(const Block *block) { return (Ahead){(const char *)block, 0}; }

static void lay_out_stretch(const Attention *attention, Block *block, Tokens tokens, size_t first, size_t width) {
  const size_t size = attention->head_size, stride = attention->kv_heads * size, start = block->kv_head * size;
  const Matrix keys = {(const char *)(tokens.keys + start), FLOAT32, tokens.count, stride};
  for (size_t at = 0; at < width; at += PANEL)
    lay_out(block->keys + at * size, keys, first + at, 0, size, nothing_ahead(block));
  for (size_t token = 0; token < width; token++) {
    const size_t from = (first + token) * stride + start;
    for (size_t at = 0; at < size; at += CACHE_LINE / sizeof(float)) {
      __builtin_prefetch(tokens.keys + from + STRETCH * stride + at, 0, 2);
      __builtin_prefetch(tokens.values + from + STRETCH * stride + at, 0, 2);
    }
    for (size_t at = 0; at < size; at += PANEL) {
      float *to = block->values + at * STRETCH + token * PANEL;
      if (at + PANEL <= size) memcpy(to, tokens.values + from + at, PANEL * sizeof(float));
      else memcpy(memset(to, 0, PANEL * sizeof(float)), tokens.values + from + at, (size - at) * sizeof(float));
    }
  }
}

static void gather_from(const Attention *attention, Block *block, Tokens tokens, size_t first_column) {
  const size_t size = attention->head_size, padded = block->padded;
  _Alignas(CACHE_LINE) float scores[TILE_ROWS][STRETCH];
  for (size_t first = 0; first < tokens.count; first += STRETCH) {
    const size_t width = least(STRETCH, tokens.count - first);
    int laid_out = 0;
    for (size_t top = 0; top < block->count; top += TILE_ROWS) {
      const size_t count = least(TILE_ROWS, block->count - top);
      if (!start_scores(scores, block->rows + top, count, first_column + first, width)) continue;
      if (!laid_out) lay_out_stretch(attention, block, tokens, first, width);
      laid_out = 1;
      float *gathered = block->gathered + top * padded;
      for (size_t at = 0; at < width; at += PANEL)
        add_tile(scores[0] + at, STRETCH, block->queries + top * padded, padded, count, block->keys + at * size, size,
                 nothing_ahead(block));
      for (size_t row = 0; row < count; row++)
        weigh(scores[row], block->rows + top + row, gathered + row * padded, padded);
      for (size_t at = 0; at < size; at += PANEL)
        add_tile(gathered + at, padded, scores[0], STRETCH, count, block->values + at * STRETCH, width,
                 nothing_ahead(block));
    }
  }
}

// A key-value head's rows are counted query by query, and within a query by the heads that share it.
static void attend_block(const Attention *attention, Block *block, size_t first_row) {
  const size_t size = attention->head_size, padded = block->padded, group = attention->heads / attention->kv_heads;
  const size_t columns = attention->past.count + attention->fresh.count;
  size_t places[MOST_ROWS];
  memset(block->gathered, 0, block->count * padded * sizeof(float));
  for (size_t row = 0; row < block->count; row++) {
    const size_t query = (first_row + row) / group, head = block->kv_head * group + (first_row + row) % group;
    const size_t mask_row = head % attention->mask_heads * attention->queries + query;
    block->rows[row] = (Row){.total = 0, .mask = attention->mask + mask_row * columns, .highest = HIDDEN};
    places[row] = (query * attention->heads + head) * size;
    for (size_t at = 0; at < size; at++)
      block->queries[row * padded + at] = attention->query[places[row] + at] * attention->scale;
  }
  gather_from(attention, block, attention->past, 0);
  gather_from(attention, block, attention->fresh, attention->past.count);
  for (size_t row = 0; row < block->count; row++) {
    const float total = sum_of_lanes(block->rows[row].total);
    for (size_t at = 0; at < size; at++)
      attention->mixed[places[row] + at] = block->gathered[row * padded + at] / total;
  }
}

// Each part takes an equal stretch of all the rows, so no count of heads divides badly.
static void attend_part(void *job, size_t part) {
  const Attention *attention = job;
  const size_t all = attention->queries * attention->heads, in_head = all / attention->kv_heads;
  const size_t end = all * (part + 1) / attention->parts;
  Block block;
  block.padded = round_up(attention->head_size, PANEL);
  block.queries = (float *)(attention->scratch + part * scratch_bytes(attention->head_size));
  block.gathered = block.queries + MOST_ROWS * block.padded;
  block.keys = block.gathered + MOST_ROWS * block.padded;
  block.values = block.keys + STRETCH * block.padded;
  for (size_t row = all * part / attention->parts; row < end; row += block.count) {
    block.kv_head = row / in_head;
    block.count = least(MOST_ROWS, least(in_head - row % in_head, end - row));
    attend_block(attention, &block, row % in_head);
  }
}
