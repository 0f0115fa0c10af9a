// What the code that stands for a component's markup calls.
declare const __unknown: any;

declare function __unwrap<T>(value: T): [Extract<keyof T, symbol>] extends [never] ? T : T extends { value: infer V } ? V : T;

declare function __each<T>(list: T): 0 extends 1 & T
  ? any[]
  : NonNullable<T> extends Iterable<infer V> | ArrayLike<infer V>
    ? [V, number][]
    : [NonNullable<T>[keyof NonNullable<T>], string, number][];
