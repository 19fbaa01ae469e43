// The data that report.c puts in the page.

declare const Chart: typeof import("chart.js").Chart;

interface Point {
  policy: string;
  series: "compared" | "grid" | "budget";
  is_default: boolean;
  frontier: boolean;
  /** What builds it: clang's flags, or the command that exports it. */
  flags: string;
  advice: string;
  inlined: number;
  ir_growth: number;
  calls_removed: number;
  calls: number;
  text_bytes: number;
  text_bytes_low: number;
  text_bytes_high: number;
  bloat: number;
  speedup: number;
  speedup_low: number;
  speedup_high: number;
  bloat_vs_default: number;
  speedup_vs_default: number;
}

interface Axis {
  key: string;
  values: string[];
}

/** The second is empty if it is the first, and the third if it is the second. */
type Name = [short: string, demangled: string, raw: string];

// In these, a name or a file is an index into `names`, and -1 stands for none.
type Context = [parent: number, name: number, place: string, samples: number, own: number, calls: number,
                fate: number, reason: number];
type Frame = [outer: number, name: number, place: string];
type Decision = [late: number, inlined: number, reason: number, count: number, cost: number | null,
                 threshold: number | null, callee: number, caller: number, frame: number, file: number, line: number];
type FunctionGrowth = [name: number, before: number, after: number];
type CalleeGrowth = [name: number, copies: number, growth: number, removed: number];

interface Report {
  inputs: string;
  /** The first is the setting that the page is about. The grid's come row by row. */
  points: Point[];
  axes: [rows: Axis, columns: Axis];
  bound: { ir_growth: number; calls_removed: number }[];
  reasons: [name: string, meaning: string][];
  fates: string[];
  names: Name[];
  /** A parent comes before its children, and the first is the whole profile. */
  contexts: Context[];
  contexts_left_out: number;
  frames: Frame[];
  decisions: Decision[];
  decisions_left_out: number;
  functions: FunctionGrowth[];
  other_functions: [count: number, before: number, after: number];
  callees: CalleeGrowth[];
}

interface Column<Row> {
  title: string;
  text: (row: Row) => string;
  tip?: (row: Row) => string;
  /** Text is aligned left, and numbers right. */
  left?: boolean;
  width?: string;
}
