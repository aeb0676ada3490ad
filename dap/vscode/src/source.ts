// This file turns the protocol's locations into places in the editor.

import * as vscode from 'vscode';
import type { Location } from './protocol';

export const REVEAL_COMMAND = 'luadbg.reveal';

export function rangeOf({ line, column = 1, endLine = line, endColumn = column }: Location): vscode.Range {
  const position = (row: number, col: number) => new vscode.Position(Math.max(row - 1, 0), Math.max(col - 1, 0));
  return new vscode.Range(position(line, column), position(endLine, endColumn));
}

/** Names a place as Lua does: main.lua:12. */
export function placeOf({ source, line }: Location): string {
  return `${source.name ?? '?'}:${line}`;
}

/** Shows a file, or a chunk that only the adapter has. The keyboard stays in the side bar. */
export async function reveal(session: vscode.DebugSession, location: Location): Promise<void> {
  await vscode.window.showTextDocument(vscode.debug.asDebugSourceUri(location.source, session), {
    selection: rangeOf(location),
    preserveFocus: true,
  });
}
