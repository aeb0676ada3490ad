// This file is the Coroutines view: groups that wait at one place, then their coroutines, frames and variables.

import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { registerCommand } from './commands';
import type { CoroutineGroup, ThreadStatus } from './protocol';
import { frameVariableRows, type Row } from './rows';
import type { Session, Stop } from './session';
import type { Sessions } from './sessions';
import { placeOf } from './text';
import { type Contents, StopView } from './tree';

const MAX_THREADS = 100; // listed in each group
const MAX_FRAMES = 200;

const ICONS: Record<ThreadStatus, string> = {
  running: 'debug-stackframe',
  normal: 'arrow-up',
  suspended: 'debug-pause',
  dead: 'circle-slash',
};

export function registerCoroutinesView(sessions: Sessions): vscode.Disposable {
  const view = new StopView('luadbg.coroutines', sessions, contentsAt);
  const askForFilter = async (): Promise<void> => {
    const session = sessions.current;
    if (!session) return;
    const prompt = "Words from a coroutine's status, function, place or creation site. Leave it empty to list all.";
    const typed = await vscode.window.showInputBox({ prompt, value: session.coroutineFilter });
    if (typed === undefined) return;
    session.coroutineFilter = typed.trim();
    view.refresh();
  };
  return vscode.Disposable.from(view, registerCommand('luadbg.filterCoroutines', askForFilter));
}

async function contentsAt({ session }: Stop): Promise<Contents> {
  const filter = session.coroutineFilter;
  const { total, matched, groups } = await session.request('luadbg/coroutines', { filter, limit: MAX_THREADS });
  return {
    rows: groups.length > 0 ? groups.map((group) => groupRow(session, group)) : [{ label: `None matches "${filter}"` }],
    description: filter ? `${matched} of ${total} match "${filter}"` : String(total),
  };
}

function groupRow(session: Session, group: CoroutineGroup): Row {
  const row = {
    description: group.created && `created at ${placeOf(group.created)}`,
    tooltip: group.label,
    icon: new vscode.ThemeIcon(ICONS[group.status]),
    location: group.location ?? group.created,
  };
  const threads = group.threads.map(({ id, name }): Row => ({
    label: name,
    location: row.location,
    children: () => frameRows(session, id),
  }));
  const [first] = threads;
  if (group.count === 1 && first) return { ...first, ...row };
  const unlisted = group.count - threads.length;
  return {
    ...row,
    label: `${group.count} × ${group.function ?? 'coroutine'} (${group.status})${group.location ? ` at ${placeOf(group.location)}` : ''}`,
    children: () => (unlisted > 0 ? [...threads, { label: `… ${unlisted} more` }] : threads),
  };
}

async function frameRows(session: Session, threadId: number): Promise<Row[]> {
  const { stackFrames } = await session.request('luadbg/stackTrace', { threadId, levels: MAX_FRAMES + 1 });
  const rows = stackFrames.slice(0, MAX_FRAMES).map((frame) => frameRow(session, frame));
  return stackFrames.length > MAX_FRAMES ? [...rows, { label: '…' }] : rows;
}

function frameRow(session: Session, frame: Dap.StackFrame): Row {
  if (!frame.source) return { label: '', description: frame.name };
  const location = { ...frame, source: frame.source };
  return {
    label: frame.name,
    description: placeOf(location),
    location,
    children: () => frameVariableRows(session, frame.id),
  };
}
