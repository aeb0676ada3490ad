// This file shows values in the editor: at the ends of lines, and under the pointer.

import * as vscode from 'vscode';
import { expressionAt, mentionsAt } from './lua';
import { frameVariables } from './protocol';
import type { Stops } from './stops';

const MAX_INLINE_LENGTH = 40; // leaves room for the line's other variables

export function inlineValues(stops: Stops): vscode.InlineValuesProvider {
  return {
    async provideInlineValues(document, _viewport, { frameId, stoppedLocation }) {
      const stop = stops.current;
      if (!stop) return undefined;
      // The request fails if the program has gone on, and then there is nothing to show.
      const variables = await frameVariables(stop.session, frameId).catch(() => []);
      const values = new Map(variables.filter(({ type }) => type !== 'function').map(({ name, value }) => [name, value]));

      const shown = new Map<string, vscode.InlineValueText>();
      for (const { text: name, start } of mentionsAt(document.getText(), document.offsetAt(stoppedLocation.start))) {
        const value = values.get(name);
        if (value === undefined) continue;
        const at = document.positionAt(start);
        const key = `${at.line} ${name}`;
        if (!shown.has(key)) shown.set(key, new vscode.InlineValueText(new vscode.Range(at, at), `${name} = ${shorten(value)}`));
      }
      return [...shown.values()];
    },
  };
}

function shorten(value: string): string {
  const characters = Array.from(value);
  return characters.length > MAX_INLINE_LENGTH ? `${characters.slice(0, MAX_INLINE_LENGTH).join('')}…` : value;
}

// VS Code's own guess takes "a..b" and "x*y" for one word, and stops at "[".
export const hoverExpressions: vscode.EvaluatableExpressionProvider = {
  provideEvaluatableExpression(document, position) {
    const found = expressionAt(document.getText(), document.offsetAt(position));
    if (!found) return undefined;
    const range = new vscode.Range(document.positionAt(found.start), document.positionAt(found.end));
    return new vscode.EvaluatableExpression(range, found.text);
  },
};
