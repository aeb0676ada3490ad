// This file is the Error Handlers view: the errors in flight, then who would catch one, innermost first.

import * as vscode from 'vscode';
import type { Closable, Handler, LuaError, ThreadStatus } from './protocol';
import { fieldsOf, type Row, variableRow } from './rows';
import type { Session, Stop } from './session';
import { chosenIn, type Sessions } from './sessions';
import { briefMessage } from './text';
import { type Contents, StopView } from './tree';

const INTRODUCED = 'handlersIntroduced';

const WHY_NO_HANDLER: Partial<Record<ThreadStatus, string>> = {
  suspended: 'until this coroutine is resumed',
  dead: 'this coroutine is dead',
};

export function registerHandlersView(sessions: Sessions, memory: vscode.Memento): vscode.Disposable {
  const view = new StopView('luadbg.handlers', sessions, contentsAt);
  // VS Code starts an extension's debug views collapsed. Open this one at the first error, and then leave it to the user.
  const introduce = async (): Promise<void> => {
    if (!sessions.currentStop?.error || memory.get(INTRODUCED)) return;
    await memory.update(INTRODUCED, true);
    await view.open();
  };
  return vscode.Disposable.from(view, sessions.onDidChange(introduce), vscode.debug.onDidChangeActiveStackItem(view.refresh));
}

async function contentsAt({ session }: Stop): Promise<Contents> {
  // The view follows the coroutine chosen in the Call Stack.
  const [{ errors }, { handlers, status }] = await Promise.all([
    session.request('luadbg/errors', {}),
    session.request('luadbg/handlers', { threadId: chosenIn(session).threadId }),
  ]);
  const rows = [...errors.map((error) => errorRow(session, error)), ...handlers.map((handler) => handlerRow(session, handler))];
  if (handlers.length === 0) rows.push({ label: 'No handler', description: WHY_NO_HANDLER[status] });
  return { rows };
}

function errorRow(session: Session, error: LuaError): Row {
  const active = error.state === 'active';
  const fate = active ? (error.caughtBy ? `will be caught by ${error.caughtBy}` : 'uncaught') : error.state;
  return {
    label: briefMessage(error),
    description: fate,
    tooltip: [error.message, fate, error.traceback].join('\n').trim(),
    icon: active ? new vscode.ThemeIcon('error', new vscode.ThemeColor('errorForeground')) : new vscode.ThemeIcon('history'),
    location: error.location,
    children: fieldsOf(session, error),
  };
}

function handlerRow(session: Session, handler: Handler): Row {
  const closeRow = (variable: Closable): Row => ({
    ...variableRow(session, variable),
    label: `closes ${variable.name}`,
    location: variable.location,
  });
  return {
    label: handler.label,
    description: handler.function && `in ${handler.function}`,
    icon: new vscode.ThemeIcon(handler.catches ? 'shield' : 'arrow-down'),
    location: handler.location,
    children: handler.closes.length > 0 ? () => handler.closes.map(closeRow) : undefined,
    expanded: true,
  };
}
