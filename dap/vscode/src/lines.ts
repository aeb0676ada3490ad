// This file matches the lines of a text that the program loaded with those of the editor, which may have been edited.

import { diffArrays } from 'diff';

// A comparison takes time in the square of this. Beyond it, the texts count as unrelated.
const MAX_CHANGED_LINES = 1000;

/** Lines count from 1. A line that was added, removed or changed has no partner. */
export class LineMap {
  private readonly toEditor = new Map<number, number>();
  private readonly toLoaded = new Map<number, number>();

  constructor(loadedText: string, editorText: string) {
    const runs = diffArrays(linesOf(loadedText), linesOf(editorText), { maxEditLength: MAX_CHANGED_LINES }) ?? [];
    let loaded = 1;
    let editor = 1;
    for (const { added, removed, count } of runs) {
      if (!added && !removed) this.pair(loaded, editor, count);
      if (!added) loaded += count;
      if (!removed) editor += count;
    }
  }

  editorLine(loadedLine: number): number | undefined {
    return this.toEditor.get(loadedLine);
  }

  loadedLine(editorLine: number): number | undefined {
    return this.toLoaded.get(editorLine);
  }

  private pair(loaded: number, editor: number, count: number): void {
    for (let i = 0; i < count; i++) {
      this.toEditor.set(loaded + i, editor + i);
      this.toLoaded.set(editor + i, loaded + i);
    }
  }
}

// The editor hides a BOM, and may read a file that is not UTF-8 in another way than the adapter does.
function linesOf(text: string): string[] {
  return text
    .replace(/^\uFEFF/, '')
    .replace(/\P{ASCII}+/gu, '?')
    .split(/\r\n|\r|\n/);
}
