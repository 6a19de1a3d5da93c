// The functions that js/wasm/ and js/system/ define in C++. One that fails in a system call throws
// an Error with `code` and `errno`.

/** An object whose state is in C++. */
type Handle = object;
type Address = number | bigint;
type Encoding = "utf8" | "utf16le" | "latin1" | "ascii" | "hex" | "base64" | "base64url";
type Kind = "function" | "table" | "memory" | "global" | "tag";
/** One value, or none for the default of its type. */
type Optional = unknown[];

// system/script_methods.cpp

export function loadPacked(name: string): Function | undefined;
export function runScript(source: string, name: string): any;
export function runModule(source: string, name: string): Promise<void>;
export function setModuleLoader(getLoader: () => object): void;
export function setRewriteRules(getRules: () => string[][]): void;
export function runJobs(): void;
export function takeRejections(): [promise: Promise<unknown>, reason: unknown][] | undefined;
export function inspectPromise(value: unknown): [state: string, result: unknown] | undefined;
export function backtrace(): string;

// system/text_methods.cpp and data_methods.cpp

export function decode(bytes: Uint8Array, encoding: Encoding): string;
export function encode(text: string, encoding: Encoding): ArrayBuffer;
export function encodeInto(text: string, target: Uint8Array): number;
export function utf8Length(text: string): number;
export function isUtf8(bytes: Uint8Array): boolean;
export function printable(text: string): string;
export function fillRandom(bytes: Uint8Array): void;
export function digest(algorithm: string, bytes: Uint8Array): ArrayBuffer;
export function zlib(bytes: Uint8Array, windowBits: number, level?: number): ArrayBuffer[];

// system/idiom_methods.cpp. Each gives a function like `general` that does its usual cases in C++.

type Shortcut = <General extends Function>(general: General) => General;
export const firstUnused: Shortcut;
export const hashOfName: Shortcut;
export const namesInPath: Shortcut;
export const normalPath: Shortcut;
export const joinedPath: Shortcut;
export const endOfString: Shortcut;
export const bytesOfText: Shortcut;
export const lengthInUtf8: Shortcut;
export const writeUtf8: Shortcut;

// system/process_methods.cpp

export function describeProcess(): {
  script: string;
  arguments: string[];
  environment: string[];
  version: string;
};
export function resourceUsage(): Record<
  "user" | "system" | "peakMemory" | "heap" | "room" | "processors",
  number
>;
/** Returns whether there is input. */
export function wait(milliseconds: number, wantsInput: boolean): boolean;
export function now(): number;
export function collectGarbage(): void;
export function exit(status: number): never;

// system/file_methods.cpp. A negative position is the current one.

export function open(path: string, flags: number, mode: number): number;
export function close(fd: number): void;
export function read(fd: number, bytes: Uint8Array, position: Address): number;
export function write(fd: number, bytes: Uint8Array, position: Address): number;
export function readText(path: string): string;
export function resize(fd: number, size: number): void;
export function sync(fd: number): void;
export function stat(file: string | number, follows: boolean): number[];
export function volumeStatus(path: string): Record<string, number>;
export function typeAt(path: string): "file" | "directory" | undefined;
export function access(path: string, mode: number): void;
export function list(path: string): [name: string, mode: number][];
export function realPath(path: string): string;
export function readLink(path: string): string;
export function setMode(file: string | number, mode: number): void;
export function setTimes(
  file: string | number,
  read: number,
  write: number,
  follows: boolean,
): void;
export function makeDirectory(path: string, mode: number): void;
export function removeDirectory(path: string): void;
export function unlink(path: string): void;
export function rename(from: string, to: string): void;
export function link(from: string, to: string): void;
export function symlink(target: string, path: string): void;
export function changeDirectory(path: string): void;
export function workingDirectory(): string;
export function isTerminal(fd: number): boolean;
export function admitPackage(folder: string, name: string): string | undefined;

// system/channel.cpp, worker.cpp and atomics_methods.cpp

/** In a worker, its port to the thread that started it. */
export const control: Handle | undefined;
export function makeChannel(): [Handle, Handle];
export function post(port: Handle, text: string, attachments: object[]): void;
/** Null if the channel is closed. */
export function receive(port: Handle): [text: string, attachments: any[]] | null | undefined;
/** Whether the channel is closed, and all its messages have been received. */
export function hasEnded(port: Handle): boolean;
export function closePort(port: Handle): void;
export function takeThreadId(): number;
export function startWorker(control: Handle): Handle;
export function stopWorker(worker: Handle): void;
export function workerEnding(worker: Handle): [status: number, isOutOfMemory: boolean] | undefined;
export const wasmWaits: Handle;
export function atomicWait(
  cell: Uint8Array,
  expected: Address,
  time: number,
  waits: Handle,
): number;
export function atomicNotify(cell: Uint8Array, count: number): number;

// wasm/module_methods.cpp

/** Returns the JSTag. */
export function setClasses(classes: Record<string, Function>): Handle;
export function compile(bytes: Uint8Array): any;
export function isModule(value: unknown): boolean;
export function kindOf(value: unknown): Kind | undefined;
export function imports(module: Handle): { module: string; name: string; kind: Kind }[];
export function exports(module: Handle): { name: string; kind: Kind }[];
export function customSections(module: Handle, name: string): ArrayBuffer[];
export function importType(
  module: Handle,
  position: number,
): { params?: string[]; results?: string[]; value?: string; mutable?: boolean };
/** Sets `inline` in each of the wrappers that the instance can do without (inline_invokes.h). */
export function instantiate(
  module: Handle,
  imports: unknown[],
  wrappers?: { position: number; inline?: Record<"table" | "stackPointer" | "recovery", Handle> }[],
): Record<string, any>;
export function makeClockImport(callable: Function, originalNow: Function): Handle;
export function redirectImports(from: Function, to: Function): void;
/** Calls `action`, during which `standIn` is called in place of every export. */
export function rehearse(action: () => any, standIn: (func: Function, args: any[]) => any): any;
export function trap(message: string): never;
export function explainThrown(thrown: Handle | Address): string | undefined;
export function backtraceOf(thrown: unknown): string;
/** The runs of Wasm frames that led here, if there are any, for a `stack` of that limit. */
export function liveRuns(limit: number): Handle | undefined;

// wasm/traces.cpp

export function setErrorHooks(errorClass: Function, setFrames: Function): void;
/** `length` characters have been put before the first line of `file`. */
export function noteWrapper(file: string, length: number): void;
export function joinFrames(frames: string, runs: Handle | undefined, asV8: boolean): string;

// wasm/entity_methods.cpp

export function hasWideAddresses(memoryOrTable: Handle): boolean;
export function makeMemory(isWide: boolean, min: Address, max: Address, isShared: boolean): any;
export function growMemory(memory: Handle, pages: Address): Address;
export function memoryBuffer(memory: Handle): ArrayBufferLike;
export function isMemoryBuffer(buffer: unknown): boolean;
export function makeTable(wide: boolean, min: Address, max: Address, of: string, v: Optional): any;
export function growTable(table: Handle, count: Address, value: Optional): Address;
export function getElement(table: Handle, index: Address): any;
export function setElement(table: Handle, index: Address, value: Optional): void;
export function tableLength(table: Handle): Address;
export function makeGlobal(type: string, isMutable: boolean, value: Optional): any;
export function getGlobal(global: Handle): any;
export function setGlobal(global: Handle, value: unknown): void;
export function makeTag(parameters: string[]): any;
/** Its exceptions have no payload, and reach the script as `value`. */
export function makeTagFor(value: unknown): Handle;
export function makeException(tag: Handle, payload: unknown[]): any;
export function hasTag(exception: Handle, tag: Handle): boolean;
export function getPayload(exception: Handle, index: number): any;
export function describePayload(exception: Handle): string;

// wasm/tasks.cpp

export function makeSuspending(callable: Function): any;
export function makeTask(func: Function, ...args: unknown[]): Handle;
/** Starts it, or gives it the outcome of what it waits for. */
export function runTask(task: Handle, threw?: boolean, value?: any): [isDone: boolean, value: any];
