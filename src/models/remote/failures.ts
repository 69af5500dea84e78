/** A server's failures: its own words for one, whatever their shape, and what each kind means for a run. */
import { Declined, InputError, messageOf, NoReply, RunError, TooLong } from '../../core/errors.ts';

/**
 * The server would not take a request, for a cause that is not known to lie in the prompt or the model. A caller may try
 * another form of it. Otherwise its key stays missing.
 */
export class Rejected extends NoReply {}

/** Where the servers put their words. Others, such as `input`, may quote the request. */
const WORDY_FIELD = /err|message|msg|detail|description|violation|^(field|loc|param|code|metadata|raw|base_resp)$/i;

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function wordsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(wordsIn);
  if (typeof value === 'object' && value !== null)
    return Object.entries(value).flatMap(([field, inner]) => (WORDY_FIELD.test(field) ? wordsIn(inner) : []));
  if (typeof value !== 'string') return [];
  // A gateway passes on its provider's error as JSON text.
  const inner = jsonOrText(value);
  const words = typeof inner === 'object' ? wordsIn(inner) : [];
  return words.length > 0 ? words : [value.trim()];
}

interface Body {
  error?: { code?: unknown };
  choices?: Body[];
}

/** As `fetch`, but a failure's body is the server's own words as plain text, and one sent as a success has its status. */
export async function fetchPlainly(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  const { ok, status, headers } = response;
  const text = await response.text();
  const body = jsonOrText(text) as Body | Body[] | null;
  const first = Array.isArray(body) ? body[0] : body;
  const error = first?.error || first?.choices?.[0]?.error;
  if (ok && !error) return new Response(text || null, { status, headers });
  const code = Number(error?.code);
  const told = code >= 400 && code < 600 ? code : 502;
  // Words that were still JSON would be searched again by a client, and lost.
  const words = wordsIn(ok ? error : body).join(': ') || (text && `in full: ${text}`);
  return new Response(words || null, { status: ok ? told : status, headers });
}

/** An HTTP error, with the fields that the vendors' clients give it. */
export interface HttpFailure {
  status?: number;
  headers?: Headers;
}

export function waitAsked({ headers }: HttpFailure): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const waits = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    after ? 1000 * Number(after) : Number.NaN,
    Date.parse(after) - Date.now(),
  ];
  return waits.find(Number.isFinite);
}

/** A failure to connect names its cause only at the end of a chain. */
export function wordsOf(error: unknown): string {
  const { cause } = error as Error;
  return cause instanceof Error ? `${messageOf(error)} (${wordsOf(cause)})` : messageOf(error);
}

/** A server that refuses a key may quote only its start, or its end after stars. */
export function withoutKey(text: string, key?: string): string {
  if (!key) return text;
  const quotesIt = (word: string): boolean =>
    word.includes(key.slice(0, 8)) || (/\*\*|\.\.\.|…/.test(word) && word.includes(key.slice(-4)));
  return text.replace(/\S+/g, (word) => (quotesIt(word) ? '[key]' : word));
}

/** How OpenAI, Anthropic, llama.cpp, vLLM, SGLang and Ollama say that a request does not fit the window. */
const TOO_LONG = /context[ _](length|size|window|limit)|(prompt|input) is too long|maximum (model|allowed) length/i;

/** How the vendors' filters turn a prompt away. */
const FILTERED = /content[ _](filter|(management )?policy)|was flagged|inappropriate content|content exists risk/i;

/** Some vendors send these with a 400, or with the 429 that otherwise means "slow down". */
const ACCOUNT =
  /credit balance|insufficient[ _](quota|balance|credit|funds)|API usage limits|API key (not valid|expired)|(incorrect|invalid) API key|billing.hard.limit|budget has been exceeded|arrearage/i;

/** The error that a failed request ends with. There is none where another try may succeed. */
export function finalError(model: string, status = 0, said = ''): Error | undefined {
  const message = `The server refused a request for ${model}: ${said}`;
  if ([400, 403].includes(status) && FILTERED.test(said)) return new Declined(message);
  if ([401, 402, 403].includes(status) || ACCOUNT.test(said)) {
    const what = status === 401 ? 'key' : 'account';
    return new RunError(
      `The server refused the ${what} for ${model}: ${said}\nOnce that is mended, a batch run goes on from here with the same command.`,
    );
  }
  if ([0, 408, 409, 429].includes(status) || status >= 500) return undefined;
  if (status === 413 || TOO_LONG.test(said)) return new TooLong(message);
  // The others, such as 404, are about the model's name or the URL, and would meet every request.
  return [400, 422].includes(status) ? new Rejected(message) : new InputError(message);
}
