# Bash completion for inlinesim. The words come from the program itself, so they suit whichever one is run.
# shellcheck shell=bash

_inlinesim_commands() { "$1" --help | sed -n 's/^  \([a-z-]\+\)   *[^ ].*/\1/p'; }

_inlinesim_options() {
  ARGP_HELP_FMT='' "$1" "$2" --help | grep -oE '^(  -., |      )(--[^ ]+, )*--[^ ]+' | grep -oE -- '--[a-z0-9-]+'
}

_inlinesim_policies() { "$1" policies | sed -n 's/^\([a-z0-9-]\+\): .*/\1/p'; }

# The parameters of one policy, or of all.
_inlinesim_keys() { "$1" policies "${@:2}" | sed -n 's/^  \([a-z0-9-]\+\)=.*/\1/p' | sort -u; }

# The choices that an option's own lines of --help name.
_inlinesim_choices() {
  ARGP_HELP_FMT='' "$1" "$2" --help |
    awk -v option="$3=" '/^$|^ +(-., )?--/ { inside = index($0, option) } inside' | sed 's/^ *\(-., \)\?--[^ ]*//' |
    grep -owE 'text|json|csv|remarks|extbinary|dot|svg|png|pdf|size|speed|contexts|calls|queue' | awk '!seen[$0]++'
}

# Prints the candidates for an option's value, and fails if they are files.
_inlinesim_values() {
  local program=$1 command=$2 option=$3 typed=$4
  case $option in
    --policy)
      if [[ $typed == */* || $typed == *.so* ]]; then
        return 1 # a plugin, which must not be loaded just to complete a word
      elif [[ $typed == *:* ]]; then
        compgen -P "${typed%"${typed##*[:,]}"}" -S = -W "$(_inlinesim_keys "$program" "${typed%%:*}")"
      else
        _inlinesim_policies "$program"
      fi
      ;;
    --set | --vary) compgen -S = -W "$(_inlinesim_keys "$program")" ;;
    --format | --to | --goal | --view) _inlinesim_choices "$program" "$command" "$option" ;;
    *) return 1 ;;
  esac
}

_inlinesim() {
  # Bash cuts words at = and :, which are inside ours, so the line is split again at spaces alone.
  local line=${COMP_LINE:0:COMP_POINT} words typed='' candidates
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=('')
  local program=${words[0]/#\~/$HOME} command=${words[1]} option=${words[-2]}
  typed=${words[-1]}
  if [[ $typed == --*=* ]]; then
    option=${typed%%=*} typed=${typed#*=}
  fi

  COMPREPLY=()
  if ((${#words[@]} == 2)) || [[ $command == help ]]; then
    candidates="$(_inlinesim_commands "$program") help --help --version"
  elif [[ ${words[-1]} == -* && ${words[-1]} != *=* ]]; then
    candidates=$(_inlinesim_options "$program" "$command")
  elif ! candidates=$(_inlinesim_values "$program" "$command" "$option" "$typed"); then
    return 0
  fi 2>/dev/null

  # Bash replaces only what follows the last = or :.
  local kept=${typed%"${typed##*[=:]}"} candidate
  for candidate in $candidates; do
    [[ $candidate == "$typed"* ]] && COMPREPLY+=("${candidate#"$kept"}")
  done
  [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}

complete -o default -F _inlinesim inlinesim
