/** A way of keeping an agent's conversations that has no lists of messages. A plug-in's `formats` are these. */
export interface TranscriptFormat {
  name: string;
  /**
   * It is given a file's JSON value, or the list of its lines. It gives what the file holds in any shape that the audit
   * reads, such as a list of OpenAI's messages, or nothing if the file is not its own.
   */
  read(value: unknown): unknown;
}
