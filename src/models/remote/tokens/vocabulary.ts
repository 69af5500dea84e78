/** A server's own tokenizer, asked once for each thing. */
import { ANCHOR, withOpening } from '../../text/joins.ts';
import { memoized } from '../../text/memoized.ts';
import type { Vocabulary } from '../../token-source.ts';
import type { TokenServer } from './server.ts';

/** Whether a token's text could be that of a control token, as `<|im_end|>` and `[/INST]` are. */
export function looksSpecial(text: string): boolean {
  return /^(<.+>|\[.+\])?$/.test(text);
}

export class ServerVocabulary implements Vocabulary {
  private readonly piece = memoized((id: number) => this.decodeWhole([id]));

  /** Tokenized apart from the context, so that no token straddles the join. */
  readonly continuation = memoized(async (text: string) =>
    this.addsSpace
      ? (await this.server.encode(ANCHOR + text, false)).slice(this.anchor.length)
      : this.server.encode(text, false),
  );

  /** No server lists the tokens that end a turn, so each that might is tried. */
  readonly isEnd = memoized(
    async (id: number) =>
      looksSpecial(await this.piece(id)) && this.server.stopsAt(withOpening(this.opening, this.anchor), id),
  );

  private constructor(
    private readonly server: TokenServer,
    readonly opening: number[],
    private readonly anchor: number[],
    private readonly addsSpace: boolean,
  ) {}

  static async of(server: TokenServer): Promise<ServerVocabulary> {
    const [letter, dressed, anchor] = await Promise.all([
      server.encode('a', false),
      server.encode('a', true),
      server.encode(ANCHOR, false),
    ]);
    const addsSpace = (await server.decode([...anchor, ...letter])).endsWith(' a');
    return new ServerVocabulary(server, dressed.slice(0, dressed.indexOf(letter[0])), anchor, addsSpace);
  }

  has(): boolean {
    return true;
  }

  /** The text that these ids add to a context. The server is asked again only where a character spans tokens. */
  async decode(ids: number[]): Promise<string> {
    const text = (await Promise.all(ids.map((id) => this.piece(id)))).join('');
    return ids.length > 1 && text.includes('\ufffd') ? this.decodeWhole(ids) : text;
  }

  private async decodeWhole(ids: number[]): Promise<string> {
    return (await this.server.decode([...this.anchor, ...ids])).replace(/^ ?\n/, '');
  }
}
