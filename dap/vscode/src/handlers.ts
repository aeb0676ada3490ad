// This file is the Error Handlers view: the errors in flight, then who would catch one, innermost first.

import * as vscode from 'vscode';
import { type Closable, type Handler, type LuaError, request } from './protocol';
import type { Stops } from './stops';
import { fieldsOf, type Row, StopView, variableRow } from './tree';

const VIEW = 'luadbg.handlers';
const INTRODUCED = 'handlersIntroduced';
// The side bar is narrow, and a message's path would hide its words.
const FOLDERS = /^(?:[A-Za-z]:)?[^:\n]*[/\\](?=[^/\\:\n]+:\d+: )/;

export function registerHandlersView(stops: Stops, memory: vscode.Memento): vscode.Disposable {
  const tree = new StopView(VIEW, stops, async ({ session }) => {
    // The view follows the coroutine chosen in the Call Stack.
    const chosen = vscode.debug.activeStackItem;
    const threadId = chosen?.session.id === session.id ? chosen.threadId : undefined;
    const [{ errors }, { handlers }] = await Promise.all([
      request(session, 'luadbg/errors', {}),
      request(session, 'luadbg/handlers', { threadId }),
    ]);
    const rows = [...errors.map((error) => errorRow(session, error)), ...handlers.map((each) => handlerRow(session, each))];
    return handlers.length > 0 ? rows : [...rows, { label: 'No handler', description: 'until this coroutine is resumed' }];
  });
  // VS Code starts an extension's debug views collapsed. Open this one at the first error, and then leave it to the user.
  const introduce = async () => {
    if (!stops.current?.error || memory.get(INTRODUCED)) return;
    await memory.update(INTRODUCED, true);
    await vscode.commands.executeCommand(`${VIEW}.open`, { preserveFocus: true });
  };
  return vscode.Disposable.from(tree, stops.onDidChange(introduce), vscode.debug.onDidChangeActiveStackItem(tree.refresh));
}

function errorRow(session: vscode.DebugSession, error: LuaError): Row {
  const active = error.state === 'active';
  const fate = active ? (error.caughtBy ? `will be caught by ${error.caughtBy}` : 'uncaught') : error.state;
  return {
    label: error.message.replace(FOLDERS, ''),
    description: fate,
    tooltip: [error.message, fate, error.traceback].join('\n').trim(),
    icon: active ? new vscode.ThemeIcon('error', new vscode.ThemeColor('errorForeground')) : new vscode.ThemeIcon('history'),
    location: error.location,
    children: fieldsOf(session, error),
  };
}

function handlerRow(session: vscode.DebugSession, handler: Handler): Row {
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
