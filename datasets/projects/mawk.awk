# A report on a web server's log: fields, regular expressions, arrays, functions and formatting.
function sift(list, root, last,    child, held) {
  while ((child = 2 * root) <= last) {
    if (child < last && list[child] < list[child + 1]) child++
    if (list[root] >= list[child]) return
    held = list[root]; list[root] = list[child]; list[child] = held
    root = child
  }
}

function report(title, counts,    key, list, size, i, held) {
  for (key in counts) list[++size] = sprintf("%9d %s", counts[key], key)
  for (i = int(size / 2); i > 0; i--) sift(list, i, size)
  print toupper(title), size
  for (i = size; i > 0 && i > size - 200; i--) {
    print list[1]
    held = list[1]; list[1] = list[i]; list[i] = held
    sift(list, 1, i - 1)
  }
}

{
  split(substr($4, 2, length($4) - 2), when, /[\/:]/)
  hours[when[4]]++
  bytes[$1] += $NF
  path = tolower($6)
  if ((start = index(path, "?"))) {
    query = substr(path, start + 1)
    gsub(/%20/, " ", query)
    for (i = split(query, pairs, "&"); i > 0; i--) queries[pairs[i]]++
    path = substr(path, 1, start - 1)
  }
  if (match(path, /[0-9]+/)) items[substr(path, RSTART, RLENGTH) % 97]++
  sub(/item[0-9]+/, "ITEM", path)
  pages[$5 " " path]++
}
$8 >= 400 { failures[$3 ":" $8]++ }
$6 ~ /\.(png|jpe?g|gif)$/ { pictures++; spread += sqrt($9) }
$8 == 500 { $2 = "!"; $9 = $9 / 1024; print }

END {
  report("hours", hours); report("bytes", bytes); report("queries", queries)
  report("items", items); report("pages", pages); report("failures", failures)
  printf "%d pictures, %.2f\n", pictures, spread / pictures
}
