import { anthropic } from './anthropic.ts';
import { atif } from './atif.ts';
import { bedrock } from './bedrock.ts';
import { openaiChat } from './chat.ts';
import { claudeCode } from './claude-code.ts';
import { cline } from './cline.ts';
import { codex } from './codex.ts';
import type { AgentFormat } from './format.ts';
import { gemini } from './gemini.ts';
import { geminiCli } from './gemini-cli.ts';
import { inspect } from './inspect.ts';
import { langchain } from './langchain.ts';
import { miniSweAgent } from './mini-swe-agent.ts';
import { olderOpenHands, openHands } from './openhands.ts';
import { openTelemetry } from './opentelemetry.ts';
import { pydanticAi } from './pydantic-ai.ts';
import { openaiResponses } from './responses.ts';
import { sweAgent } from './swe-agent.ts';
import { shareGpt, tagged } from './tagged.ts';
import { vercel } from './vercel.ts';
import { vercelUi } from './vercel-ui.ts';

/** A list is read by the first of these that recognizes any of its entries. The last takes any message with a role. */
export const agentFormats: AgentFormat[] = [
  claudeCode,
  codex,
  geminiCli,
  atif,
  langchain,
  sweAgent,
  miniSweAgent,
  openHands,
  olderOpenHands,
  pydanticAi,
  openTelemetry,
  shareGpt,
  cline,
  inspect,
  anthropic,
  vercel,
  vercelUi,
  bedrock,
  gemini,
  openaiResponses,
  tagged,
  openaiChat,
];
