#!/bin/sh
# Hands one event to writeguard. If that is missing, a project that has a policy is told how to get it.
# The argument is the status to end with in that case: 2 blocks, 1 warns, and 0 says nothing.

if command -v writeguard-hook > /dev/null; then
    PYTHONPATH='' exec writeguard-hook --agent claude --user --standby
fi

root=${CLAUDE_PROJECT_DIR:-$PWD}
until [ -e "$root/.writeguard.toml" ]; do
    case $root in
        */*) root=${root%/*} ;;
        *) exit 0 ;;
    esac
done

# An entry that names an installation off PATH by its place guards the project without us.
if grep -qs '/writeguard-hook' "$root/.claude/settings.local.json" "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"; then
    exit 0
fi

# The marketplace that this plugin came from is a clone of writeguard.
how="to get a clone of writeguard from whoever set it up here, to run pipx install . in it,"
for clone in "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/marketplaces/writeguard" "${CLAUDE_PLUGIN_ROOT%/*}"; do
    [ -f "$clone/writeguard_launcher.py" ] && how="to run: pipx install '$clone'"
done

if [ "$1" != 0 ]; then
    echo "This project needs writeguard, which is not on PATH. Ask the user $how and then to start the session again." >&2
fi
exit "$1"
