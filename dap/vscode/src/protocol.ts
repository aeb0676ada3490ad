// This file types the requests that the extension sends. docs/protocol.md describes luadbg's own.

import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { DebugSession } from 'vscode';

export const DEBUG_TYPE = 'luadbg';

/** Lines and columns count from 1, and the end is excluded. */
export interface Location {
  source: Dap.Source;
  line: number;
  column?: number;
  endLine?: number;
  endColumn?: number;
}

export interface Closable {
  name: string;
  value: string;
  variablesReference: number;
  location?: Location;
}

export interface Handler {
  kind: string;
  label: string;
  catches: boolean;
  function?: string;
  location?: Location;
  closes: Closable[];
}

export interface LuaError {
  state: 'active' | 'superseded' | 'caught';
  message: string;
  variablesReference: number;
  location?: Location;
  caughtBy?: string;
  traceback?: string;
}

export interface CoroutineGroup {
  label: string;
  status: 'running' | 'normal' | 'suspended' | 'dead';
  function?: string;
  location?: Location;
  created?: Location;
  count: number;
  threads: Dap.Thread[];
}

export interface Timeline {
  past: boolean;
  /** From 0 at the start of the history to 1 at the present. */
  share: number;
}

/** A child of a reference, or an expression. Without a name it is the cause of the error. */
export interface Question {
  name?: string;
  variablesReference?: number;
  frameId?: number;
}

export interface AnswerEntry {
  location?: Location;
  function?: string;
  text?: string;
  note?: string;
  value?: string;
}

export interface Answer {
  subject: string;
  value: string;
  entries: AnswerEntry[];
  conclusion?: string;
}

export type StoppedBody = Dap.StoppedEvent['body'] & { error?: LuaError; timeline?: Timeline; state?: string };

interface Requests {
  stackTrace: [Dap.StackTraceArguments, Dap.StackTraceResponse['body']];
  scopes: [Dap.ScopesArguments, Dap.ScopesResponse['body']];
  variables: [Dap.VariablesArguments, Dap.VariablesResponse['body']];
  'luadbg/handlers': [{ threadId?: number }, { handlers: Handler[] }];
  'luadbg/errors': [object, { errors: LuaError[] }];
  'luadbg/coroutines': [{ filter: string; limit: number }, { total: number; matched: number; groups: CoroutineGroup[] }];
  'luadbg/why': [Question, Answer];
  'luadbg/writes': [Question, Answer];
  'luadbg/goto': [{ when: string }, unknown];
}

export async function request<Command extends keyof Requests>(
  session: DebugSession,
  command: Command,
  args: Requests[Command][0],
): Promise<Requests[Command][1]> {
  return (await session.customRequest(command, args)) as Requests[Command][1];
}

/** Lists a frame's locals, then its upvalues. */
export async function frameVariables(session: DebugSession, frameId: number): Promise<Dap.Variable[]> {
  const { scopes } = await request(session, 'scopes', { frameId });
  const lists = await Promise.all(
    scopes
      .filter(({ name, variablesReference }) => (name === 'Locals' || name === 'Upvalues') && variablesReference > 0)
      .map(({ variablesReference }) => request(session, 'variables', { variablesReference })),
  );
  return lists.flatMap((list) => list.variables);
}
