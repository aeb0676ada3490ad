// This file prepares the program's text for display.

import type { Location, LuaError } from './protocol';

/** Names a place as Lua does: main.lua:12. */
export function placeOf({ source, line }: Location): string {
  return `${source.name ?? '?'}:${line}`;
}

export function shorten(text: string, length: number): string {
  const characters = Array.from(text);
  return characters.length > length ? `${characters.slice(0, length).join('')}…` : text;
}

/** Notifications and a view's message turn [text](target) into a link. A space of no width keeps it text. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u200B(');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Leaves out the folders of the file that raised an error, which would fill the narrow side bar. No other word goes. */
export function briefMessage({ message, location }: Pick<LuaError, 'message' | 'location'>): string {
  const { name, path: ownPath, sources } = location?.source ?? {};
  const path = ownPath ?? sources?.[0]?.path; // a text as it was loaded has its file there
  if (path === undefined || name === undefined) return message;
  const chunkName = /^(.*?):\d+: /.exec(message)?.[1];
  if (chunkName === undefined) return message;
  // Lua replaces the start of a long path with dots.
  const isThatFile = chunkName === path || (chunkName.startsWith('...') && path.endsWith(chunkName.slice('...'.length)));
  return isThatFile ? name + message.slice(chunkName.length) : message;
}
