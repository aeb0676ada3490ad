// This file marks the sub-expression that failed, while the program is stopped at an error.

import * as vscode from 'vscode';
import type { Session } from './session';
import type { Sessions } from './sessions';
import { editorRange, shows } from './source';

export function markFailures(sessions: Sessions): vscode.Disposable {
  const mark = vscode.window.createTextEditorDecorationType({
    border: '1px solid',
    borderRadius: '2px',
    borderColor: new vscode.ThemeColor('editorError.foreground'),
    backgroundColor: new vscode.ThemeColor('diffEditor.removedTextBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.errorForeground'),
  });

  let updates = 0;
  const update = async (): Promise<void> => {
    const thisUpdate = ++updates;
    const stop = sessions.currentStop;
    for (const editor of vscode.window.visibleTextEditors) {
      // The requests fail if the program has gone on, and then there is nothing to mark.
      const range = stop?.error && (await failedRange(stop.session, editor.document).catch(() => undefined));
      if (thisUpdate !== updates) return;
      editor.setDecorations(mark, range ? [range] : []);
    }
  };

  return vscode.Disposable.from(mark, sessions.onDidChange(update), vscode.window.onDidChangeVisibleTextEditors(update));
}

// The location in the stop's event is out of date once its file has been saved.
async function failedRange(session: Session, document: vscode.TextDocument): Promise<vscode.Range | undefined> {
  const { errors } = await session.request('luadbg/errors', {});
  const location = errors[0]?.location;
  return location && shows(session, document, location.source) ? editorRange(session, document, location) : undefined;
}
