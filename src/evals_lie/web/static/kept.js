// What a reload must not lose. Each browser tab keeps its own.

export const recall = (name) => JSON.parse(sessionStorage.getItem(name)) ?? undefined;

export function keep(name, value) {
  sessionStorage.setItem(name, JSON.stringify(value));
}
