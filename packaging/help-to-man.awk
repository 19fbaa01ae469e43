# Turns argp's --help into man macros. `part` is "command" for all but the shared inputs, "inputs" for
# those alone, or "policies" for what `inlinesim policies` prints.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    return "\\&" text
}

function trimmed(text) {
    sub(/^ +/, "", text)
    return text
}

function put(text) {
    if (part == "policies" || (part == "inputs") == (group == "Inputs:"))
        print text
}

# Starts a paragraph of another kind, or with "" ends the present one.
function enter(kind) {
    if (kind == state)
        return
    if (state == "literal")
        put(".fi")
    if (kind == "literal" || kind == "prose")
        put(".PP")
    if (kind == "literal")
        put(".nf")
    state = kind
}

part == "policies" {
    if (match($0, /^[a-z0-9-]+: /))
        put(".SS " escaped(substr($0, 1, RLENGTH - 2)) "\n" escaped(substr($0, RLENGTH + 1)))
    else if (/^[^ ]/)
        put(".SS Common parameters\n" escaped($0))
    else if (match($0, /^  [^ ]+/))
        put(".TP\n.B " escaped($1) "\n" escaped(trimmed(substr($0, RLENGTH + 1))))
    else if (NF)
        put(".br\n" escaped(trimmed($0)))
    next
}

/^$/ { enter(""); group = ""; skipping = 0; next }
skipping || /^Mandatory or optional arguments/ || /^  -\?, --help/ { skipping = 1; next }

/^(Usage:|  or: ) / { enter("usage"); put(".PP\n.B " escaped(substr($0, 8))); next }
state == "usage" && /^     / { put(".B " escaped(trimmed($0))); next }

state == "" && /^ [A-Z].*:$/ {
    put(".PP\n" escaped($0 == " Inputs:" ? "It takes the options under INPUTS." : trimmed($0)))
    group = trimmed($0)
    next
}

state != "literal" && /^(  -[^ -]|      --)/ {
    enter("option")
    line = trimmed($0)
    match(line, /^(-., )?[^ ]+/)
    put(".TP\n.B " escaped(substr(line, 1, RLENGTH)))
    if (trimmed(substr(line, RLENGTH + 1)) != "")
        put(escaped(trimmed(substr(line, RLENGTH + 1))))
    next
}
state == "option" { put(escaped(trimmed($0))); next }

{ enter(/^ / ? "literal" : "prose"); put(escaped($0)) }
END { enter("") }
