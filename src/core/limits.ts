export const MB = 1024 * 1024;

/** The largest input of each kind, in bytes. docs/files.md states them. */
export const sizeLimits = {
  level: 16 * MB,
  wording: MB,
  study: MB,
  plugin: 16 * MB,
  config: 16 * MB,
  tokenizer: 128 * MB,
  checkpointHeader: 100 * MB,
  requests: 256 * MB,
  items: 256 * MB,
  task: 16 * MB,
  episode: 256 * MB,
  transcript: 256 * MB,
  /** A body that goes through the proxy. */
  proxied: 64 * MB,
} as const;

export type InputKind = keyof typeof sizeLimits;

/** How deep JSON and YAML may nest. */
export const NESTING_LIMIT = 100;
