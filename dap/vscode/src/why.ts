// This file is the Why view: where a value came from, or what was written to a variable. A click goes to that moment.

import * as vscode from 'vscode';
import { registerCommand } from './commands';
import { expressionAt, expressionIn } from './lua';
import type { Answer, AnswerEntry, Question } from './protocol';
import { type MenuVariable, questionAbout } from './question';
import type { Row } from './rows';
import type { DatedAnswer, Stop } from './session';
import { chosenIn, type Sessions } from './sessions';
import { loadedPlace } from './source';
import { messageOf, placeOf } from './text';
import { type Contents, StopView } from './tree';

type Request = 'luadbg/why' | 'luadbg/writes';
/** What VS Code gives a command: a variable or a watch, the document of the editor's menu, or nothing. */
type Target = MenuVariable | vscode.Uri | undefined;

const OPEN_DEBUG_CONSOLE = 'workbench.panel.repl.view.focus';

// Enough to get past the natives at the top of a stack.
const TOP_FRAMES = 10;

export function registerWhyView(sessions: Sessions): vscode.Disposable {
  const view = new StopView('luadbg.why', sessions, contentsAt);

  const ask = async (request: Request, target: Target): Promise<void> => {
    const stop = sessions.currentStop;
    if (!stop) throw new Error('Pause the program first.');
    const { session } = stop;
    try {
      const question = await questionFor(stop, target, request === 'luadbg/why' && stop.error !== undefined);
      if (!question) return;
      const place = await placeOfStop(stop);
      const answer = await session.request(request, { ...question, frameId: chosenIn(session).frameId });
      session.lastAnswer = { answer, stop, edits: stop.edits, place };
      session.refusal = undefined;
    } catch (error) {
      session.refusal = { reason: messageOf(error), stop };
    }
    view.refresh();
    await view.open();
  };

  // When the panel's front view goes away, VS Code starts a terminal in its place, which hides the program's last output.
  const followSessions = async (): Promise<void> => {
    if (!sessions.current && view.visible) await vscode.commands.executeCommand(OPEN_DEBUG_CONSOLE, { preserveFocus: true });
    await vscode.commands.executeCommand('setContext', 'luadbg.hasWhyView', sessions.current !== undefined);
  };

  return vscode.Disposable.from(
    view,
    sessions.onDidChange(followSessions),
    registerCommand('luadbg.why', (target: Target) => ask('luadbg/why', target)),
    registerCommand('luadbg.writes', (target: Target) => ask('luadbg/writes', target)),
  );
}

/** Takes the variable of a menu, or the expression under an editor's cursor, or else asks. */
async function questionFor(stop: Stop, target: Target, atError: boolean): Promise<Question | undefined> {
  if (target && 'variable' in target) return questionAbout(target, stop.watches);

  const pointed = expressionInEditor();
  let name = target && pointed?.text;
  if (name === undefined) {
    const prompt = `A variable or a field, such as order.price.${atError ? ' Leave it empty for the cause of the error.' : ''}`;
    name = await vscode.window.showInputBox({ prompt, value: atError ? '' : pointed?.text });
    if (name === undefined) return undefined;
  }
  // A name in the editor means what it means there. One that was typed means what it does in the frame.
  if (name !== pointed?.text) return { name };
  const { session } = stop;
  return { name, ...(await loadedPlace(session, chosenIn(session).frameId, pointed.document, pointed.start)) };
}

function expressionInEditor(): { text: string; document: vscode.TextDocument; start: vscode.Position } | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== 'lua') return undefined;
  const { document, selection } = editor;
  const source = document.getText();
  const start = document.offsetAt(selection.start);
  const found = selection.isEmpty ? expressionAt(source, start) : expressionIn(source, start, document.offsetAt(selection.end));
  return found && { text: found.text, document, start: document.positionAt(found.start) };
}

async function placeOfStop({ session, threadId = 0 }: Stop): Promise<string | undefined> {
  const { stackFrames } = await session.request('luadbg/stackTrace', { threadId, levels: TOP_FRAMES });
  const frame = stackFrames.find(({ source }) => source);
  return frame?.source && placeOf({ source: frame.source, line: frame.line });
}

function contentsAt(stop: Stop): Contents {
  const { lastAnswer, refusal } = stop.session;
  // Each State of a host has its own history.
  const shown = lastAnswer?.stop.state === stop.state ? lastAnswer : undefined;
  const date = shown && dateOf(shown, stop);
  const rows = shown ? answerRows(shown.answer, date === undefined) : [];
  if (refusal?.stop !== stop) return { rows, message: date };
  const refusalRow = { label: refusal.reason, icon: new vscode.ThemeIcon('warning', new vscode.ThemeColor('list.warningForeground')) };
  if (!shown) return { rows: [refusalRow] };
  return { rows: [refusalRow, { label: 'The answer before', description: date, children: () => rows, expanded: true }] };
}

/** Says when an answer was true, unless that is now. */
function dateOf({ stop, edits, place }: DatedAnswer, now: Stop): string | undefined {
  if (stop !== now) return place === undefined ? 'This answer is from another stop.' : `This answer is from another stop, at ${place}.`;
  return edits === now.edits ? undefined : 'This answer is from before the last edit or console input.';
}

function answerRows({ subject, value, entries, conclusion }: Answer, isCurrent: boolean): Row[] {
  const heading = { label: subject, description: `${isCurrent ? 'is' : 'was'} ${value}`, icon: new vscode.ThemeIcon('question') };
  const rows = [heading, ...entries.map(entryRow)];
  return conclusion ? [...rows, { label: conclusion, icon: new vscode.ThemeIcon('lightbulb') }] : rows;
}

function entryRow(entry: AnswerEntry, index: number): Row {
  const place = entry.location ? placeOf(entry.location) : 'the host';
  const what = [entry.value, entry.note].filter(Boolean).join(', ');
  return {
    label: `${place}  ${what}`.trim(),
    description: entry.text,
    tooltip: [entry.function ? `${place} in ${entry.function}` : place, what, entry.text].filter(Boolean).join('\n'),
    icon: new vscode.ThemeIcon('history'),
    entry: index + 1,
  };
}
