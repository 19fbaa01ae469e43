// The data that report.c puts in the page, and the types that its scripts share.

declare const Chart: typeof import("chart.js").Chart;

interface Point {
  policy: string;
  series: "compared" | "grid" | "budget" | "thrifty";
  is_default: boolean;
  /** What builds it: clang's flags, or the command that exports it. Empty if nothing does. */
  flags: string;
  advice: string;
  can_confirm: boolean;
  inlined: number;
  cleanup_inlined: number;
  hot_count: number;
  ir_growth: number;
  calls_removed: number;
  calls: number;
  text_bytes: number;
  text_bytes_low: number;
  text_bytes_high: number;
  instructions: number;
  bloat_vs_default: number;
}

interface Axis {
  key: string;
  values: string[];
}

interface Changes {
  size_change: number;
  cost_change: number;
}

/** As tune.json has it. */
interface TunedBuild {
  policy: string;
  name?: string;
  number?: number | null;
  rival?: string | null;
  default?: boolean;
  chosen?: boolean;
  failed?: boolean;
  predicted: Changes;
  measured: (Changes & { size?: number; instructions_change?: number | null; time?: { median: number; low: number; high: number } | null }) | null;
}

/** As `explain` has it. */
interface Flip {
  parameter: string;
  from: number;
  to: number;
  policy: string;
  moved: boolean;
  outcome: string;
  text_bytes_change: number;
  calls_change: number;
}

type Goal = "size" | "speed";

/** A spelling is empty if it is the same as the one before. */
type Name = [short: string, qualified: string, demangled: string, symbol: string];

// In these, a function is an index into `names`, a text one into `texts`, and -1 stands for none. A step is 1 at the link.
type Context = [parent: number, name: number, place: string, samples: number, own: number, calls: number,
                fate: number, step: number, reason: number];
type Frame = [outer: number, name: number, place: string];
/** `turn` is twice the step, plus 1 for the CGSCC inliner. */
type Turn = [turn: number, reason: number, count: number, cost: number | null, threshold: number | null,
             cause?: number, size?: number, limit?: number];
type CallRow = [callee: number, caller: number, frame: number, file: number, line: number, column: number,
                fate: number, step: number, reason: number, count: number, turns: Turn[], policyReason: number,
                note: number, calledCopies: number, inlinedCopies: number, decisions: number];
type FunctionRow = [name: number, module: number, before: number, bytes: number, callsMade: number,
                    withCopies: number, callsTo: number, frame: number, frameParts: StackPart[]];
type StackPart = [name: number, bytes: number];
/** A function, or how many are summed; then each figure under LLVM's default and under the setting. */
type FunctionChange = [name: number, bytesBefore: number, bytes: number, callsBefore: number, calls: number];

interface Report {
  inputs: {
    profile: string;
    profile_kind: string;
    facts: "ir" | "facts" | "elf" | "estimated";
    samples: number;
    matched: number;
    build: { opt_level: string; lto: "none" | "thin" | "full"; pie: boolean; sources: Record<string, string> };
  };
  /** What the page is about, and the arguments that name it in a command. */
  title: string;
  arguments: string;
  can_build: boolean;
  warnings: string[];

  /** The first is the setting that the calls, functions and contexts are of. The grid's come row by row. */
  points: Point[];
  policies: [name: string, summary: string][];
  usual: number;
  picks: Record<Goal, number | null>;
  tolerance: number;
  change_errors: { size: number; instructions: number };
  examined: { point: number; functions: FunctionChange[]; others: FunctionChange }[];
  /** If the tune has a pick for a goal, the report's own pick is the point of that build. */
  tuning: { folder: string; point: number | null; goal: Goal; result: TunedBuild; builds: TunedBuild[];
            picks: Record<Goal, TunedBuild | null> } | null;
  axes: [rows: Axis, columns: Axis];
  bound: { ir_growth: number; calls_removed: number }[];

  names: Name[];
  texts: string[];
  frames: Frame[];
  reasons: [name: string, meaning: string, inlines: boolean][];
  /** The counts include the calls that are left out. */
  fates: [word: string, count: number][];
  calls: CallRow[];
  calls_left_out: number;
  searches: { call: number; flips: Flip[] }[];
  /** Why two inliners may go by different counts. */
  recounted: string;
  /** A parent comes before its children, and the first is the whole profile. */
  contexts: Context[];
  contexts_left_out: number;
  functions: FunctionRow[];
  functions_left_out: number;
  deepest_stack: StackPart[];
}

/** What the address holds after its "#". */
type State = Record<string, string>;

/** Text always goes in as text. */
type Content = string | Node | Content[];

interface Column<Row> {
  title: Content;
  cell: (row: Row) => Content;
  /** Text is aligned left, and numbers right. */
  left?: boolean;
  width?: string;
}
