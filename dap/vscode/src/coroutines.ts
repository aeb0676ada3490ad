// This file is the Coroutines view: groups that wait at one place, then their coroutines, frames and variables.

import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { type CoroutineGroup, frameVariables, request } from './protocol';
import { placeOf } from './source';
import type { Stops } from './stops';
import { type Row, StopView, variableRow } from './tree';

const MAX_THREADS = 100; // listed in each group
const MAX_FRAMES = 200;

const ICONS: Record<CoroutineGroup['status'], string> = {
  running: 'debug-stackframe',
  normal: 'arrow-up',
  suspended: 'debug-pause',
  dead: 'circle-slash',
};

export function registerCoroutinesView(stops: Stops): vscode.Disposable {
  let filter = '';
  const tree: StopView = new StopView('luadbg.coroutines', stops, async ({ session }) => {
    const { total, matched, groups } = await request(session, 'luadbg/coroutines', { filter, limit: MAX_THREADS });
    tree.view.description = filter ? `${matched} of ${total} match "${filter}"` : String(total);
    return groups.length > 0 ? groups.map((group) => groupRow(session, group)) : [{ label: `None matches "${filter}"` }];
  });
  const askForFilter = async () => {
    const prompt = "Words from a coroutine's status, function, place or creation site. Leave it empty to list all.";
    filter = (await vscode.window.showInputBox({ prompt, value: filter }))?.trim() ?? filter;
    tree.refresh();
  };
  return vscode.Disposable.from(tree, vscode.commands.registerCommand('luadbg.filterCoroutines', askForFilter));
}

function groupRow(session: vscode.DebugSession, group: CoroutineGroup): Row {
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

async function frameRows(session: vscode.DebugSession, threadId: number): Promise<Row[]> {
  const { stackFrames } = await request(session, 'stackTrace', { threadId, levels: MAX_FRAMES + 1 });
  const rows = stackFrames.slice(0, MAX_FRAMES).map((frame) => frameRow(session, frame));
  return stackFrames.length > MAX_FRAMES ? [...rows, { label: '…' }] : rows;
}

function frameRow(session: vscode.DebugSession, frame: Dap.StackFrame): Row {
  if (!frame.source) return { label: '', description: frame.name };
  const location = { ...frame, source: frame.source };
  return {
    label: frame.name,
    description: placeOf(location),
    location,
    children: async () => (await frameVariables(session, frame.id)).map((variable) => variableRow(session, variable)),
  };
}
