# Bash completion for fsmbot. It asks the command for its help, so it knows what that build knows.
# shellcheck shell=bash

_fsmbot() {
    local program=$1 word=$2 previous=$3 options
    COMPREPLY=()
    if [ "$COMP_CWORD" -eq 1 ]; then
        local commands
        commands=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')
        mapfile -t COMPREPLY < <(compgen -W "$commands --help --version" -- "$word")
        return
    fi
    # The left column of the options: up to the two spaces before each one's meaning.
    options=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
        sed -n 's/^ \{2,6\}\(-.*\)/\1/p' | sed 's/  .*//')
    if [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(grep -oE -- '--[a-zA-Z][a-zA-Z-]*' \
            <<<"$options --help" | sort -u)" -- "$word")
    elif [[ $previous == -* && $options == *"$previous DIR"* ]]; then
        compopt -o filenames +o default 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -d -- "$word")
    fi
}

complete -o default -F _fsmbot fsmbot
