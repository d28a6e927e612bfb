import type { FileChanges, Hunk } from "../protocol";

export type Stack = Hunk & { ids: string[] };

/** The hunks as they are drawn: where the server has stacked some, the stack stands for them. */
export function stacksIn({ hunks }: FileChanges): Stack[] {
  const stacked = new Set(hunks.flatMap(({ stack }) => stack?.ids ?? []));
  return hunks.flatMap((hunk) => {
    if (hunk.stack) return [{ ...hunk, words: undefined, ...hunk.stack }];
    return stacked.has(hunk.id) ? [] : [{ ...hunk, ids: [hunk.id] }];
  });
}
