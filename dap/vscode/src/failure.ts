// This file marks the sub-expression that failed, while the program is stopped at an error.

import * as vscode from 'vscode';
import { rangeOf } from './source';
import type { Stops } from './stops';

export function markFailures(stops: Stops): vscode.Disposable {
  const mark = vscode.window.createTextEditorDecorationType({
    border: '1px solid',
    borderRadius: '2px',
    borderColor: new vscode.ThemeColor('editorError.foreground'),
    backgroundColor: new vscode.ThemeColor('diffEditor.removedTextBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.errorForeground'),
  });

  const update = () => {
    const stop = stops.current;
    const location = stop?.error?.location;
    const file = location && vscode.debug.asDebugSourceUri(location.source, stop.session).toString();
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(mark, location && editor.document.uri.toString() === file ? [rangeOf(location)] : []);
    }
  };

  return vscode.Disposable.from(mark, stops.onDidChange(update), vscode.window.onDidChangeVisibleTextEditors(update));
}
