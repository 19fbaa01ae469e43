# Makes a sections profile from `llvm-readobj --bb-addr-map --elf-output-style=JSON`, as a layout tool would:
# in each function that ran, up to $most paths along its hottest taken edges, each with its clones placed after
# its first block. With $split, the blocks that did not run are left out, and so go to the cold section.
def blocks:
  [.["BB Ranges"][0]["BB Entries"], .["PGO analyses"]["PGO BB entries"]] | transpose | map(add);

def paths($blocks):
  INDEX($blocks[]; .ID) as $by_id
  | def clonable: $by_id[tostring] | (.IsEHPad or any(.Successors[]; $by_id[.ID | tostring].IsEHPad)) | not;
    def extended:
      $by_id[.[-1] | tostring] as $last | ($last.Successors | max_by(.Probability).ID) as $next
      | if $next != null and ($last.HasIndirectBranch | not) and ($next | clonable) and (index($next) | not)
        then . + [$next] else . end;
    [range($blocks | length) as $i | $blocks[$i] | select(.HasIndirectBranch | not) | . as $from
     | .Successors | map(select(.ID != $blocks[$i + 1].ID and .ID != $from.ID and (.ID | clonable)))
     | max_by(.Probability) | select(.Probability > 0)
     | {weight: ($from.Frequency * .Probability), ids: [$from.ID, .ID]}]
    | sort_by(-.weight) | .[:$most]
    # No path passes through another's first block, whose edge that one redirects.
    | map(.ids[0]) as $heads
    | to_entries | map(.key as $rank | .value.ids
        | reduce range($rank % 3) as $_ (.; if .[-1] | IN($heads[]) then . else extended end));

"v1",
(.[0].BBAddrMap[].Function | select(.["PGO analyses"].FuncEntryCount > 0)
 | blocks as $blocks | paths($blocks) as $paths
 | (reduce $paths[] as $path ({used: {}, after: {}};
      reduce ($path[1:][] | tostring) as $id (.;
        .used[$id] += 1 | .after[$path[0] | tostring] += ["\($id).\(.used[$id])"])) | .after) as $after
 | "f \(.Name)",
   ($paths[] | "p \(map(tostring) | join(" "))"),
   "c \([$blocks[] | (.ID | tostring) as $id
         | select(($split | not) or $after[$id] or .Frequency * 1000 > $blocks[0].Frequency)
         | $id, $after[$id][]?] | join(" "))")
