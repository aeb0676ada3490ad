// This file feeds the standard input of a program that runs in the Debug Console.

import * as vscode from 'vscode';
import { DEBUG_TYPE, request } from './protocol';

export function registerInputCommands(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.commands.registerCommand('luadbg.sendInput', async () => {
      const session = activeSession();
      const line = await vscode.window.showInputBox({ prompt: 'A line for the program to read', ignoreFocusOut: true });
      if (line !== undefined) await request(session, 'luadbg/input', { text: `${line}\n` });
    }),
    vscode.commands.registerCommand('luadbg.endInput', () => request(activeSession(), 'luadbg/input', { close: true })),
  );
}

function activeSession(): vscode.DebugSession {
  const session = vscode.debug.activeDebugSession;
  if (session?.type !== DEBUG_TYPE) throw new Error('No program is running under luadbg.');
  return session;
}
