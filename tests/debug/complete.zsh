# zsh -f complete.zsh COMPLETION LINE: prints what LINE becomes when Tab is pressed at its end.
# Completion needs the line editor, so this types into a second shell on a terminal of its own.
zmodload zsh/zpty
zpty shell TERM=vt100 zsh -f -i
zpty -w shell "autoload -U compinit; compinit -D -u; _own() { source ${(q)1} }"
zpty -w shell 'compdef _own wasm-run; wasm-run() { print -r -- "became $* end$?" }; PS1="ready$? "'
zpty -r shell output '*ready0 *'
zpty -w shell "$2"$'\t'
zpty -r shell output '*end0*'
zpty -d shell
print -r -- "$output"
