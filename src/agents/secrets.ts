/** Masking keys, tokens and passwords in what is shown or shared. Load it only where it is used. */
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { plural } from '../core/text.ts';
import type { NamedConversation } from './lists.ts';
import { remembered } from './remembered.ts';

type Range = readonly [start: number, end: number];

/** One lets a comment in the text turn the others off. Two take a whole URL, and `PATTERNS` has its password for any scheme. */
const NOT_USED = /filter-comments|basicauth|database-connection-string/;

let reported: Range[] = [];

/** The rules are run directly. secretlint's own runner is asynchronous, and keeps a timing of every call for ever. */
const scanners = rules
  .filter(({ meta }) => !NOT_USED.test(meta.id))
  .map((rule) => {
    const context = {
      sharedOptions: {},
      createTranslator: () => (messageId: string, data?: Record<string, unknown>) => ({ messageId, data }),
      report: ({ range }: { range: Range }) => reported.push(range),
    };
    return rule.create(context as never, { enableIDScanRule: true });
  });

const NAME =
  '(?:(?:api|access|secret|private|account|subscription)[_-]?key|(?<!page|next|page_|next_)token|secret|credentials?|authorization|\\bauth|session_?id)';
const TOKEN = String.raw`["']{0,4}(?<secret>(?=[\w.~+/=%-]{0,200}\d)[\w%-][\w.~+/=%-]{11,})`;
const PASSWORD = String.raw`(?:password|passwd|passphrase|\bpwd|_pass)`;
const IS = `["']{0,4} {0,2}(?:[:=]|=>) {0,2}`;

/** secretlint knows a maker's key by its exact shape. These know a secret by where it stands, or by its prefix alone. */
const PATTERNS = [
  /:\/\/[^\s:/@"']{0,200}:(?<secret>[^\s/"']{1,200}|(?!\d+\/)[^\s"'@]{1,200})@/dg,
  /\bhttps?:\/\/(?<secret>[\w-]{16,200})@/dg,
  /\/bot(?<secret>\d{6,12}:[\w-]{30,})/dg,
  /\bCookie["']{0,4}: ["']{0,4}(?<secret>[\w.-]{1,80}=[^\n"']{8,2000})/dgi,
  /\b(?:(?:mysql\w{0,8}|mariadb)\b.{0,200}? -p|(?:sshpass|docker login)\b.{0,200}? -p ?)["']{0,4}(?<secret>[^\s"']{4,200})/dg,
  /(?:PASSWORD|PASSWD|_PASS|_PWD)=(?<secret>[^\s"'&;]{4,200})/dg,
  /<(?:password|token|secret|api_?key)>(?<secret>[^\s<]{4,200})<\//dgi,
  /\b(?:Bearer|Authorization["' :=]{1,12}(?:Basic|Token)) (?<secret>(?=[\w.~+/=-]{0,200}[\dA-Z=])[\w.~+/=-]{12,})/dg,
  /\b(?<secret>(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|hf_|xai-|tvly-|pplx-|nvapi-|r8_|AIza|ya29\.)(?=[\w-]{0,200}[\dA-Z])[\w-]{16,}|eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,})/dg,
  /\bcurl\b.{0,300}? (?:-u|--user) ["']{0,4}[^\s:"']{1,100}:(?<secret>[^\s"']{1,200})/dg,
  new RegExp(
    `(?:${NAME}${IS}|--${NAME} |API key(?: provided)?: |[?&](?:key|appid|sig|[\\w-]{0,10}signature)=)${TOKEN}`,
    'dgi',
  ),
  new RegExp(`_KEY${IS}${TOKEN}`, 'dg'),
  new RegExp(String.raw`api[_-]?key${IS}["']{1,4}(?<secret>[\w-]{16,})["']`, 'dgi'),
  new RegExp(String.raw`secret_?access_?key${IS}["']{0,4}(?<secret>[\w/+=]{40})`, 'dgi'),
  new RegExp(String.raw`${PASSWORD}${IS}["']{1,4}(?<secret>[^\s"',}][^"'\n]{3,200})["']`, 'dgi'),
  new RegExp(
    String.raw`${PASSWORD}(?:=|: |(?<=--password) )(?<secret>(?=[^\s"'&;]{0,200}\d)[^\s"'&;,()/]{4,200})`,
    'dgi',
  ),
];

/** A variable that stands for a secret, or one that is masked already. */
const NO_SECRET = /^(\$|\{|<|\[secret |\*+$)/;

/** In JSON text, `\n` and `\"` would join a secret to what stands beside it. The length stays the same. */
const unescaped = (text: string): string =>
  text.replace(/\\{1,8}([nrt"])/g, (escaped, letter) => (letter === '"' ? '"' : ' ').repeat(escaped.length));

const SHORTEST_TEXT = 8;

/** In order, with those that overlap joined. */
function findRanges(text: string): Range[] {
  const content = unescaped(text);
  reported = [];
  for (const scanner of scanners) scanner.file?.({ content, ext: '' } as never);
  // The rule for AWS gives a range that starts at the secret's name and stops short, so `PATTERNS` has that secret.
  const found = reported.filter(([start]) => !/^["']?(aws)?_?(secret|account)/i.test(content.slice(start, start + 12)));
  for (const pattern of PATTERNS) {
    for (const match of content.matchAll(pattern))
      if (!NO_SECRET.test(match.groups?.secret ?? '')) found.push(match.indices?.groups?.secret as Range);
  }
  const ranges: Range[] = [];
  for (const [start, end] of found.sort((a, b) => a[0] - b[0])) {
    const last = ranges.at(-1);
    if (last && start < last[1]) ranges[ranges.length - 1] = [last[0], Math.max(last[1], end)];
    else ranges.push([start, end]);
  }
  return ranges;
}

const rangesIn = remembered(findRanges);

/** A copy with every text changed. Functions, and objects of a class, stay as they are. */
function mapTexts<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === 'string') return change(value) as Value;
  if (Array.isArray(value)) return value.map((member) => mapTexts(member, change)) as Value;
  if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, mapTexts(member, change)])) as Value;
}

/** Shorter ones, and plain words, may stand in other places with another meaning. */
const isUnmistakable = (secret: string): boolean =>
  secret.length >= (/[^a-z]/.test(secret) ? 8 : 16) && secret.length <= 4000;

/** Each secret gets a number of its own, so that calls which differ only in one still differ. */
export class Secrets {
  private readonly masks = new Map<string, string>();

  get count(): number {
    return this.masks.size;
  }

  /** What to tell the user, if anything was masked. */
  get notices(): string[] {
    return this.count > 0 ? [`Masked ${plural(this.count, 'secret')}: keys, tokens or passwords.`] : [];
  }

  /**
   * A secret that is found in one of the value's texts is also masked where it stands bare in another. So are those that
   * are `known` to be secrets, whatever their shape.
   */
  masked<Value>(value: Value, known: string[] = []): Value {
    const found = new Set(known);
    const done = new Map<string, string>();
    const once = mapTexts(value, (text) => {
      if (!done.has(text)) done.set(text, this.maskedInPlace(text, found));
      return done.get(text) as string;
    });
    const bare = [...found].filter(isUnmistakable).sort((a, b) => b.length - a.length);
    if (bare.length === 0) return once;
    const anyOf = new RegExp(bare.map((secret) => secret.replace(/\W/g, '\\$&')).join('|'), 'g');
    return mapTexts(once, (text) => text.replace(anyOf, (secret) => this.maskOf(secret)));
  }

  /** Its calls keep their outcomes, and lose their ties to the file. */
  maskedConversation(conversation: NamedConversation): NamedConversation {
    const { label, task, tools } = conversation;
    const parts = conversation.parts.map((part) =>
      part.kind === 'text'
        ? part
        : { ...part, source: {}, reply: undefined, result: part.result && { ...part.result, source: {} } },
    );
    const masked = this.masked({ label, task, tools, parts });
    return { ...conversation, ...masked, calls: masked.parts.filter((part) => part.kind === 'call') };
  }

  private maskOf(secret: string): string {
    if (!this.masks.has(secret)) this.masks.set(secret, `[secret ${this.masks.size + 1}]`);
    return this.masks.get(secret) as string;
  }

  private maskedInPlace(text: string, found: Set<string>): string {
    if (text.length < SHORTEST_TEXT) return text;
    let result = '';
    let from = 0;
    for (const [start, end] of rangesIn(text)) {
      const secret = text.slice(start, end);
      found.add(secret);
      result += text.slice(from, start) + this.maskOf(secret);
      from = end;
    }
    return result + text.slice(from);
  }
}
