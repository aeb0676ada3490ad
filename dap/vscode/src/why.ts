// This file is the Why view: where a value came from, or what was written to a variable. A click goes to that moment.

import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { expressionAt } from './lua';
import { type Answer, type AnswerEntry, DEBUG_TYPE, type Question, request } from './protocol';
import { placeOf } from './source';
import type { Stops } from './stops';
import { GO_TO_COMMAND } from './timeline';
import { type Row, StopView } from './tree';

const VIEW = 'luadbg.why';
// The rows of the Error scope that stand for the error's cause.
const CAUSES = new Set(['(error)', '(failed in)', '(because of)']);
const ASKS_IN_CONSOLE = /^\s*:\s*(?:why|history)\b/;

/** What VS Code gives a command in the menu of a variable or a watch. */
interface VariableContext {
  container?: { variablesReference?: number };
  variable: Dap.Variable;
}

export function registerWhyView(stops: Stops): vscode.Disposable {
  // The adapter numbers the entries of its last answer only, and each State of a host has its own.
  const answers = new WeakMap<vscode.DebugSession, { answer: Answer; state?: string }>();
  const tree = new StopView(VIEW, stops, ({ session, state }) => {
    const last = answers.get(session);
    return Promise.resolve(last && last.state === state ? answerRows(last.answer) : []);
  });

  const asking = (command: 'luadbg/why' | 'luadbg/writes') => async (target?: VariableContext | vscode.Uri) => {
    const stop = stops.current;
    if (!stop) throw new Error('Pause the program first.');
    const question = await questionFor(target, command === 'luadbg/why' && stop.error !== undefined);
    if (!question) return;
    const chosen = vscode.debug.activeStackItem;
    const frameId = chosen instanceof vscode.DebugStackFrame ? chosen.frameId : undefined;
    answers.delete(stop.session);
    try {
      answers.set(stop.session, { answer: await request(stop.session, command, { ...question, frameId }), state: stop.state });
      await vscode.commands.executeCommand(`${VIEW}.open`, { preserveFocus: true });
    } finally {
      tree.refresh();
    }
  };

  const forgetting: vscode.DebugAdapterTrackerFactory = {
    createDebugAdapterTracker: (session) => ({
      onWillReceiveMessage: ({ command, arguments: args }: Dap.Request) => {
        const replaced = command === 'evaluate' && ASKS_IN_CONSOLE.test((args as Dap.EvaluateArguments).expression);
        if (replaced || command === 'restart') answers.delete(session);
      },
    }),
  };

  return vscode.Disposable.from(
    tree,
    vscode.commands.registerCommand('luadbg.why', asking('luadbg/why')),
    vscode.commands.registerCommand('luadbg.writes', asking('luadbg/writes')),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, forgetting),
  );
}

/** Takes the variable of a menu, or the expression under an editor's cursor, or else asks. */
async function questionFor(target: VariableContext | vscode.Uri | undefined, atError: boolean): Promise<Question | undefined> {
  if (target && 'variable' in target) {
    const { container, variable } = target;
    if (CAUSES.has(variable.name)) return {};
    return { name: variable.name, variablesReference: container?.variablesReference };
  }
  const pointedAt = expressionInEditor();
  if (target && pointedAt) return { name: pointedAt };
  const prompt = `A variable or a field, such as order.price.${atError ? ' Leave it empty for the cause of the error.' : ''}`;
  const name = await vscode.window.showInputBox({ prompt, value: atError ? '' : pointedAt });
  return name === undefined ? undefined : { name };
}

function expressionInEditor(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== 'lua') return undefined;
  const { document, selection } = editor;
  return document.getText(selection) || expressionAt(document.getText(), document.offsetAt(selection.active))?.text;
}

function answerRows({ subject, value, entries, conclusion }: Answer): Row[] {
  const rows = [{ label: subject, description: `is ${value}`, icon: new vscode.ThemeIcon('question') }, ...entries.map(entryRow)];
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
    command: { title: 'Go to this moment', command: GO_TO_COMMAND, arguments: [String(index + 1)] },
  };
}
