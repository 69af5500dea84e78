// Tokens times a matrix of weights that stays in its file, in whatever type it is stored.
#pragma once
#include "few-tokens.h"
#include "tiles.h"

// So many columns of the weights are widened at a time, and stay in the nearest cache while every token meets them.
#define DEPTH 128
#define MOST_TOKENS 576

// y[tokens][weights.rows] = x[tokens][weights.stride] × the transpose of the weights.
typedef struct {
  float *y;
  const float *x;
  Matrix weights;
  size_t tokens, parts;
} Product;

static void multiply_panel(const Product *product, size_t first_row, size_t first_token, size_t tokens) {
  _Alignas(CACHE_LINE) float panel[DEPTH * PANEL], sums[MOST_TOKENS * PANEL];
  const Matrix weights = product->weights;
  const size_t inputs = weights.stride, size = bytes_of(weights.element);
  const float *x = product->x + first_token * inputs;
  // Memory is fastest when it is read in order and without a pause. So the next panel is fetched while this one is
  // used: half while it is laid out, and half while its tiles are multiplied.
  const char *next_panel = weights.data + (first_row + PANEL) * inputs * size;
  const size_t half = PANEL * size / 2, tiles = round_up(tokens, TILE_ROWS) / TILE_ROWS;
  memset(sums, 0, tokens * PANEL * sizeof(float));
  for (size_t column = 0; column < inputs; column += DEPTH) {
    const size_t depth = least(DEPTH, inputs - column);
    lay_out(panel, weights, first_row, column, depth, (Ahead){next_panel + 2 * column * half, half});
    Ahead ahead = {next_panel + (2 * column + depth) * half, half / tiles};
    for (size_t token = 0; token < tokens; token += TILE_ROWS, ahead.at += depth * ahead.step)
      add_tile(sums + token * PANEL, PANEL, x + token * inputs + column, inputs, least(TILE_ROWS, tokens - token),
               panel, depth, ahead);
  }
  for (size_t token = 0; token < tokens; token++)
    memcpy(product->y + (first_token + token) * weights.rows + first_row, sums + token * PANEL,
           least(PANEL, weights.rows - first_row) * sizeof(float));
}

static void multiply_part(void *job, size_t part) {
  const Product *product = job;
  const size_t tokens = product->tokens, rows = product->weights.rows, parts = product->parts;
  if (tokens <= FEW_TOKENS) {
    multiply_few(product->y, product->x, tokens, product->weights, rows * part / parts, rows * (part + 1) / parts);
    return;
  }
  // The pairs of a panel and a token are counted off, and each part takes an equal stretch of them.
  const size_t pairs = round_up(rows, PANEL) / PANEL * tokens, end = pairs * (part + 1) / parts;
  for (size_t pair = pairs * part / parts; pair < end;) {
    const size_t count = least(MOST_TOKENS, least(tokens - pair % tokens, end - pair));
    multiply_panel(product, pair / tokens * PANEL, pair % tokens, count);
    pair += count;
  }
}
