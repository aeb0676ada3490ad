// This file registers commands so that their failures are seen. VS Code drops those of a command run from a menu.

import * as vscode from 'vscode';
import { messageOf, withoutLinks } from './text';

export function registerCommand(name: string, run: (...args: never[]) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(name, async (...args: unknown[]) => {
    try {
      await run(...(args as never[]));
    } catch (error) {
      void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
    }
  });
}
