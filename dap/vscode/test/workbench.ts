// This file works VS Code's window as a user does, and reads what it shows.

import type { Locator, Page } from 'playwright-core';
import { until } from './editor';

export class Workbench {
  constructor(readonly page: Page) {}

  /** Opens a file of the workspace with the cursor on a line. */
  async open(file: string, line: number): Promise<void> {
    await this.pick(`${file}:${line}`, file);
    await this.cursorAt(line);
  }

  async cursorAt(line: number): Promise<void> {
    await this.page.locator('.statusbar-item', { hasText: `Ln ${line},` }).waitFor();
  }

  /** Presses F9 until it takes: it does nothing before the extensions are known. */
  async setBreakpoint(): Promise<void> {
    const glyph = this.page.locator('.glyph-margin-widgets [class*="codicon-debug-breakpoint"]').first();
    await until('F9 to set a breakpoint', async () => {
      await this.page.keyboard.press('F9');
      return glyph.waitFor({ timeout: 5000 }).then(() => true, () => false);
    });
  }

  /** A view of the side bar, by its title. */
  view(title: string): Locator {
    return this.page.locator('.pane', { has: this.page.locator('.pane-header .title', { hasText: new RegExp(`^${title}$`) }) });
  }

  async setExpanded(title: string, expanded: boolean): Promise<void> {
    const header = this.view(title).locator('.pane-header');
    if ((await header.getAttribute('aria-expanded')) !== String(expanded)) await header.locator('.twisty-container').click();
  }

  /** Drags a view's top edge up, and the side bar's edge to the right. */
  async enlarge(title: string, pixels: number): Promise<void> {
    const { x, y, width } = await until(title, () => this.view(title).boundingBox());
    await this.drag(x + width / 2, y, 0, -pixels);
    await this.drag(x + width, y, pixels / 2, 0);
  }

  private async drag(x: number, y: number, right: number, down: number): Promise<void> {
    const { mouse } = this.page;
    await mouse.move(x, y);
    await mouse.down();
    await mouse.move(x + right, y + down);
    await mouse.up();
  }

  row(list: Locator, text: string | RegExp): Locator {
    return list.locator('.monaco-list-row', { hasText: text }).first();
  }

  /** Chooses an item in the context menu of a row. */
  async choose(row: Locator, item: string): Promise<void> {
    await row.click({ button: 'right' });
    await this.page.getByRole('menuitem', { name: item }).hover();
    await this.page.keyboard.press('Enter');
  }

  /** Waits until a list's visible rows, one on each line, match. */
  async expectRows(list: Locator, want: RegExp): Promise<void> {
    // Lists are virtual, so the page's order is not the rows'.
    await this.expect(want, () => list.locator('.monaco-list-row').evaluateAll((rows) => rows
      .sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index))
      .map((row) => (row as HTMLElement).innerText.replace(/\s+/g, ' ').trim())
      .join('\n')));
  }

  /** Waits until the joined text of some elements matches. */
  async expectText(elements: Locator, want: RegExp): Promise<void> {
    await this.expect(want, async () => (await elements.allTextContents()).join('').replace(/\s+/g, ' '));
  }

  private async expect(want: RegExp, read: () => Promise<string>): Promise<void> {
    let got = '';
    await until(String(want), async () => want.test((got = await read()))).catch((cause: unknown) => {
      throw new Error(`want ${String(want)}, got:\n${got}`, { cause });
    });
  }

  private async pick(typed: string, choice: string): Promise<void> {
    await this.page.keyboard.press('ControlOrMeta+P');
    await this.page.locator('.quick-input-box input').fill(typed);
    await this.page.locator('.quick-input-list .monaco-list-row.focused', { hasText: choice }).waitFor();
    await this.page.keyboard.press('Enter');
  }
}
