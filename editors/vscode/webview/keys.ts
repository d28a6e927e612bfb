/** Safari ends a composition before the Enter that ends it, and marks that key only with this code. */
const IME_KEY_CODE = 229;

export const IS_MAC = navigator.userAgent.includes("Mac");

export const ARROWS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

export function hasModifier({ shiftKey, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return shiftKey || ctrlKey || metaKey || altKey;
}

export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

/** Keeps a key from the browser, and from VS Code, which would run its own command for it too. */
export function consume(event: KeyboardEvent): void {
  event.preventDefault();
  event.stopPropagation();
}

export function focusMessageBox(): void {
  document.querySelector<HTMLElement>(".composer textarea")?.focus();
}
