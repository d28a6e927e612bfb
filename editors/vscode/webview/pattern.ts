/** A regular expression's source that matches just this text. */
export function escaped(text: string): string {
  return text.replace(/[^\w\s]/g, "\\$&");
}
