/** JSON.parse rounds integers past 2⁵³, and ids are often such. They travel as marked strings in place of numbers. */

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

export function markLongIntegers(json: string): string {
  if (!/\d{16}/.test(json)) return json;
  return json.replace(STRING_OR_NUMBER, (token) => (/^-?\d{16,}$/.test(token) ? `"\\u0000${token}"` : token));
}

export function restoreLongIntegers(json: string): string {
  return json.replace(/(?<!\\)"\\u0000(-?\d{16,})"/g, '$1');
}
