export interface Row<Item> {
  element: HTMLElement;
  update(item: Item): void;
  dispose?(): void;
}

/** Keeps a row for each item. Rows are updated in place, so that a refresh doesn't take away a click or the focus. */
export class KeyedList<Item, Made extends Row<Item> = Row<Item>> {
  readonly rows = new Map<string, Made>();

  constructor(
    readonly element: HTMLElement,
    private readonly keyOf: (item: Item) => string,
    private readonly make: (item: Item) => Made,
  ) {}

  update(items: Item[]): void {
    const keys = new Set(items.map(this.keyOf));
    for (const [key, row] of this.rows) {
      if (keys.has(key)) continue;
      row.element.remove();
      row.dispose?.();
      this.rows.delete(key);
    }
    for (const [index, item] of items.entries()) {
      const row = this.rows.get(this.keyOf(item)) ?? this.make(item);
      this.rows.set(this.keyOf(item), row);
      const there = this.element.children[index] ?? null;
      if (there !== row.element) this.element.insertBefore(row.element, there);
      row.update(item);
    }
  }
}
