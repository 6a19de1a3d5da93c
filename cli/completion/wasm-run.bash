# shellcheck shell=bash
# Completion of wasm-run for bash.

_wasm_run_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

_wasm_run() {
  local flags='--js --check --check-link --trap-unknown-imports --compile-all --no-cache --allow-all
    --trace-unwind --stats --perf-map --help --version'
  local valued=' --tier --invoke --argv0 --dir --dir-ro --cwd --env --timeout --max-memory '
  valued+='--max-stack --max-threads --fuel --dump --profile '
  local current=${COMP_WORDS[COMP_CWORD]} option='' word index joined=false
  COMPREPLY=()

  # Bash splits words at "=" and ":", so a value goes on after each of those.
  for ((index = 1; index < COMP_CWORD; index++)); do
    word=${COMP_WORDS[index]}
    if [[ $word == = || $word == :* ]]; then
      joined=true
    elif [[ -n $option || $joined == true ]]; then
      option='' joined=false
    elif [[ $valued == *" $word "* ]]; then
      option=$word
    elif [[ $word != -* ]]; then
      # After the module, everything is the guest's.
      compopt -o default 2>/dev/null
      return 0
    fi
  done
  if [[ $current == = ]]; then
    current=''
  fi

  case $option in
    --tier) _wasm_run_offer -W 'auto interp jit stress' -- "$current" ;;
    --dump) _wasm_run_offer -W 'ir asm' -- "$current" ;;
    --env) _wasm_run_offer -e -- "$current" ;;
    --profile) _wasm_run_offer -f -- "$current" ;;
    --dir | --dir-ro | --cwd) _wasm_run_offer -d -- "$current" ;;
    '')
      if [[ $current == -* ]]; then
        _wasm_run_offer -W "$flags $valued" -- "$current"
      else
        _wasm_run_offer -d -- "$current"
        for word in wasm wat js; do
          _wasm_run_offer -f -X "!*.$word" -- "$current"
        done
      fi
      ;;
  esac
  return 0
}

complete -o filenames -F _wasm_run wasm-run
